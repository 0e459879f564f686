! C and the system read and write arrays by their addresses, at once or in a later call.
module shared_with_c
  use iso_c_binding
  implicit none
  integer, parameter :: n = 64
  integer(c_int), bind(c) :: table(n)
contains
  subroutine fill(a, value) bind(c)
    integer(c_int) :: a(n)
    integer(c_int), value :: value
    integer :: i
    do concurrent (i = 1:n)
      a(i) = value
    end do
  end subroutine
end module

program calls_c
  use shared_with_c
  implicit none
  interface
    integer(c_int) function sum_at(address) bind(c)
      import
      type(c_ptr), value :: address
    end function
    integer(c_int) function sum_of_table() bind(c)
      import
    end function
    subroutine remember(a) bind(c)
      import
      integer(c_int) :: a(*)
    end subroutine
    subroutine double_remembered() bind(c)
    end subroutine
    integer(c_int) function sum_after_callback() bind(c)
      import
    end function
    integer(c_long) function system_write(file, address, bytes) bind(c, name='write')
      import
      integer(c_int), value :: file
      type(c_ptr), value :: address
      integer(c_size_t), value :: bytes
    end function
  end interface
  integer(c_int), allocatable, target :: a(:)
  integer(c_int), allocatable :: later(:)
  integer(c_int) :: plain(n)
  character(kind=c_char), target :: text(5)
  character(5) :: word = 'PASS'//achar(10)
  type(c_ptr) :: address
  integer :: i

  allocate(a(n))
  address = c_loc(a)
  call fill(a, 2)
  call fill(table, 3)
  if (sum_at(address) /= 2*n .or. sum_of_table() /= 3*n) error stop 1

  call remember(plain)
  call fill(plain, 4)
  call double_remembered()
  do concurrent (i = 1:n)
    a(i) = plain(i)
  end do
  if (sum_at(c_loc(a(1))) /= 8*n) error stop 2
  if (sum_after_callback() /= 9*n) error stop 3

  ! Where an assumed size ends is not known, so it seems to cover the arrays that come after it.
  call pass_on(table)
  allocate(later(n))
  call fill(later, 5)
  if (later(n) /= 5) error stop 5

  do concurrent (i = 1:5)
    text(i) = word(i:i)
  end do
  if (system_write(1, c_loc(text), 5_c_size_t) /= 5) error stop 4
contains
  subroutine pass_on(array)
    integer(c_int) :: array(*)
    call remember(array)
  end subroutine
end program
