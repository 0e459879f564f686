! One half of a program. Each half is built by one compiler, and must work with the other's.
module abi
  use iso_c_binding
  implicit none
  type, bind(c) :: mixed
    integer(c_int) :: i
    real(c_float) :: f
    real(c_double) :: d
  end type
  type, bind(c) :: large
    real(c_double) :: v(3)
  end type
  type :: counter
    integer :: n = 1
  contains
    procedure :: next
  end type
  integer :: calls = 0
contains
  integer function next(self)
    class(counter) :: self
    next = self%n + 1
  end function
  type(mixed) function scaled(x, k) bind(c)
    type(mixed), value :: x
    integer(c_int8_t), value :: k
    scaled = mixed(x%i*k, x%f*k, x%d*k)
  end function
  ! The last record finds no integer register.
  type(large) function gather(x, a, b, c, d, e, y) bind(c)
    type(large), value :: x
    integer(c_int), value :: a, b, c, d, e
    type(mixed), value :: y
    gather%v = x%v + a + b + c + d + e + y%i + y%d
  end function
  complex(10) function widen(a, b, c)
    complex(4), value :: a
    complex(8), value :: b
    complex(10), value :: c
    widen = a + b + c
  end function
  complex function narrow(z)
    complex(8) :: z
    narrow = cmplx(z)
  end function
  function reversed(a)
    integer :: a(:), reversed(size(a))
    calls = calls + 1
    reversed = a(size(a):1:-1)
  end function
  function made()
    class(counter), allocatable :: made
    made = counter(4)
  end function
  type(c_ptr) function address(x)
    integer, target :: x
    address = c_loc(x)
  end function
end module

character(5) function joined(left, n, right)
  character(*) :: left, right
  common /shared/ k
  joined = left(:n)//right
  k = len(left)*10 + len(right)
end function

subroutine call_back(f, text)
  character(*), external :: f
  character(*) :: text
  text = f('12', 1, '3')
end subroutine
