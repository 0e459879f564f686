module stencil
  implicit none
  real(8) :: weight = 0
  real(8), allocatable :: source(:, :)
contains
  pure real(8) function relaxed(u, i, j)
    real(8), intent(in) :: u(0:, 0:)
    integer, intent(in) :: i, j
    relaxed = weight*(u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)) + source(i, j)
  end function
end module
