! Derived types with nested allocatable components, pointers, strings and type-bound procedures.
module meshes
  implicit none
  type :: layer
    integer :: depth = 0
    real(8), allocatable :: heat(:, :)
  end type
  type :: cell
    real :: mass
    real, allocatable :: flux(:), spare(:)
    type(layer), allocatable :: layers(:)
  end type
  type :: mesh
    integer :: n
    real :: fixed(50)
    type(layer) :: top(2)
    real, pointer :: view(:) => null()
    type(cell), allocatable :: cells(:)
  contains
    procedure :: warm
  end type
contains
  subroutine warm(self, which)
    class(mesh), intent(inout) :: self
    integer, intent(in) :: which
    integer :: i, j
    do concurrent (j = 1:self%n)
      do concurrent (i = 1:size(self%top(which)%heat, 1))
        self%top(which)%heat(i, j) = self%top(which)%heat(i, j) + self%top(which)%depth + i
      end do
    end do
  end subroutine

  pure real function outflow(c)
    type(cell), intent(in) :: c
    outflow = 0
    if (allocated(c%flux)) outflow = sum(c%flux)
  end function
end module

program records
  use meshes
  implicit none
  type(mesh) :: m, copy
  real, target :: backing(100)
  character(5) :: words(40)
  integer :: i, j, k

  m%n = 50
  allocate(m%cells(m%n), m%top(1)%heat(3, m%n), m%top(2)%heat(4, m%n))
  do i = 1, m%n
    if (i /= 7) allocate(m%cells(i)%flux(0:i - 2), source=1.0)
    allocate(m%cells(i)%layers(2))
    do k = 1, 2
      allocate(m%cells(i)%layers(k)%heat(k, 2))
    end do
  end do
  do k = 1, 2
    m%top(k)%heat = 0
    m%top(k)%depth = 10*k
  end do
  backing = 0
  m%view => backing(100:1:-2)

  do k = 1, 3
    do concurrent (i = 1:m%n)
      if (allocated(m%cells(i)%flux)) then
        do j = 0, i - 2
          m%cells(i)%flux(j) = m%cells(i)%flux(j)*2
        end do
      end if
      m%cells(i)%mass = outflow(m%cells(i))
      do j = 1, 2
        m%cells(i)%layers(j)%heat(:, :) = i + j
      end do
      m%fixed(i) = i
      m%view(i) = m%view(i) + i
    end do
    call m%warm(2)
  end do
  call m%warm(1)
  copy = m
  do i = 1, m%n
    if (copy%cells(i)%mass /= merge(0, 8*(i - 1), i == 7)) error stop 1
    if (any(m%cells(i)%layers(2)%heat /= i + 2) .or. m%fixed(i) /= i) error stop 2
    if (backing(102 - 2*i) /= 3*i .or. backing(101 - 2*i) /= 0) error stop 3
  end do
  if (any(m%top(2)%heat(4, :) /= 72) .or. any(copy%top(1)%heat(3, :) /= 13)) error stop 4

  do concurrent (i = 1:m%n)
    m%cells(i)%mass = 1
  end do
  deallocate(m%cells)

  do concurrent (i = 1:40)
    words(i) = 'w'//achar(48 + mod(i, 10))
  end do
  if (words(13) /= 'w3') error stop 5
  print '(a)', 'PASS'
end program
