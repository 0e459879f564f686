module sweeps
  use stencil
  implicit none
contains
  subroutine sweep(u, v, change)
    real(8), intent(in) :: u(0:, 0:)
    real(8), intent(inout) :: v(0:, 0:)
    real(8), intent(out) :: change
    integer :: i, j
    change = 0
    do concurrent (j = 1:ubound(u, 2) - 1, i = 1:ubound(u, 1) - 1) reduce(max:change)
      v(i, j) = relaxed(u, i, j)
      change = max(change, abs(v(i, j) - u(i, j)))
    end do
  end subroutine
end module
