! Host code of every kind sees what kernels wrote, and kernels see what it wrote.
program host_access
  use iso_c_binding
  implicit none
  integer, parameter :: n = 100
  integer :: whole(n), low(n/2), last, line(n), back(n), unit, i, j
  equivalence (whole(1), low(1)), (whole(n), last)
  integer, allocatable :: grown(:)
  character(40) :: text
  namelist /state/ line

  do concurrent (i = 1:n)
    whole(i) = i
  end do
  if (last /= n .or. low(7) /= 7) error stop 1
  last = -1
  low(2) = -2
  do concurrent (i = 1:n)
    line(i) = whole(i)
  end do
  if (line(n) /= -1 .or. line(2) /= -2) error stop 2

  do concurrent (i = 1:n)
    line(i) = 3*i
  end do
  open (newunit=unit, status='scratch', form='unformatted')
  write (unit) line
  rewind (unit)
  do concurrent (i = 1:n)
    back(i) = 0
  end do
  read (unit) back(:n - 1)
  close (unit)
  do concurrent (i = 1:n)
    back(i) = back(i) + 1
  end do
  if (any(back(:n - 1) /= [(3*i + 1, i = 1, n - 1)]) .or. back(n) /= 1) error stop 3

  do concurrent (i = 1:n)
    line(i) = -i
  end do
  write (text, '(3i4)') line(4:8:2)
  if (text /= '  -4  -6  -8') error stop 4
  do concurrent (i = 1:n)
    line(i) = 5
  end do
  text = '&state line(2)=9 /'
  read (text, nml=state)
  call bump(line(3))
  do concurrent (i = 1:n)
    back(i) = line(i)
  end do
  if (any(back(1:4) /= [5, 9, 6, 5]) .or. maxloc(back, 1) /= 2) error stop 5

  ! Memory that is freed while the device has it, and then used again.
  do j = 1, 20
    allocate(grown(n))
    do concurrent (i = 1:n)
      grown(i) = j
    end do
    if (mod(j, 2) == 0) grown = [grown, 1]
    if (mod(j, 4) == 0 .and. sum(grown) /= n*j + 1) error stop 6
    deallocate(grown)
    allocate(grown(n), source=7)
    do concurrent (i = 1:n)
      back(i) = grown(i)
    end do
    deallocate(grown)
    call leave_on_device(n + j)
    if (any(back /= 7) .or. reuse_stack(j) /= j*n) error stop 7
  end do

  ! A window that slides along an array.
  do j = 1, n - 9
    call add_one(back(j:j + 9))
  end do
  if (back(1) /= 8 .or. back(50) /= 17 .or. sum(back) /= 7*n + 10*(n - 9)) error stop 8
  print '(a)', 'PASS'
contains
  subroutine bump(x)
    integer, intent(inout) :: x
    x = x + 1
  end subroutine

  subroutine add_one(x)
    integer, intent(inout) :: x(:)
    do concurrent (i = 1:size(x))
      x(i) = x(i) + 1
    end do
  end subroutine

  subroutine leave_on_device(m)
    integer, intent(in) :: m
    integer :: automatic(m), fixed(n)
    do concurrent (i = 1:n)
      automatic(i) = -5
      fixed(i) = -6
    end do
    if (automatic(1) + fixed(1) /= -11) error stop 9
  end subroutine

  integer function reuse_stack(x)
    integer, intent(in) :: x
    integer :: local(n)
    local = x
    call foreign_call
    reuse_stack = sum(local)
  end function

  subroutine foreign_call
    interface
      integer(c_int) function getpid() bind(c)
        import c_int
      end function
    end interface
    if (getpid() <= 0) error stop 10
  end subroutine
end program
