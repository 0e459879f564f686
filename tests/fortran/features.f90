! What a lowering can get wrong, each with its own STOP code.
module shapes
  implicit none
  type, abstract :: figure
    integer :: tag = 7
  contains
    procedure(measure), deferred :: area
  end type
  abstract interface
    real function measure(self)
      import :: figure
      class(figure), intent(in) :: self
    end function
  end interface
  type, extends(figure) :: square
    real :: side = 2
  contains
    procedure :: area => square_area
  end type
  type, extends(square) :: cube
    real, allocatable :: marks(:)
  contains
    procedure :: area => cube_area
  end type
  type :: entry
    character(3) :: name
    complex :: z(2)
  end type
  type(entry), target :: table(3) = entry('abc', [(1, 2), (3, 4)])
  integer, target :: squares(0:199)
  integer, pointer :: some(:) => squares(10:30:10)
  real(10) :: wide(2) = [1.000000000000000001_10, 3.0_10]
contains
  real function square_area(self)
    class(square), intent(in) :: self
    square_area = self%side**2
  end function
  real function cube_area(self)
    class(cube), intent(in) :: self
    cube_area = 6*self%square%area()
  end function
  integer function kind_of(x)
    class(*), intent(in) :: x
    select type (x)
    class is (figure); kind_of = 1
    class is (square); kind_of = 2
    type is (integer); kind_of = 3
    type is (character(*)); kind_of = len(x)
    class default; kind_of = 0
    end select
  end function
  integer function rank_sum(a)
    integer, intent(in) :: a(..)
    select rank (a)
    rank (0); rank_sum = a
    rank (2); rank_sum = sum(a(:, 2))
    rank default; rank_sum = -size(a)
    end select
  end function
  function ramp(n)
    integer, intent(in) :: n
    integer :: ramp(n), i
    ramp = [(i, i = 1, n)]
  end function
  function twice(text) result(both)
    character(*), intent(in) :: text
    character(:), allocatable :: both
    both = text//text
  end function
  integer function given(a, b, c)
    integer, optional :: a, b(:)
    character(*), optional :: c
    given = count([present(a), present(b), present(c)])
  end function
  integer function apply(f)
    integer, external :: f
    apply = f(1)
  end function
  ! Inlined twice with its arguments swapped, so a promise about one call must not outlive it.
  subroutine step(to, from, i)
    integer :: to(:), from(:), i
    to(i) = from(i) + 1
  end subroutine
  subroutine through_pointers(p, q)
    integer, pointer :: p(:), q(:)
    p(1) = 1
    q(1) = 2
    if (p(1) /= 2) stop 30
  end subroutine
  integer function with_host(k)
    integer :: k
    with_host = apply(inner)
  contains
    integer function inner(x)
      integer :: x
      inner = x + k
    end function
  end function
end module

program features
  use shapes
  implicit none
  class(figure), allocatable :: f
  integer :: i, j, t, total, m(-1:2, 3), a(4), b(4)
  integer(8) :: big
  integer, pointer :: p(:, :), q(:)
  character(2, 4) :: ucs
  complex(8) :: z
  real :: x

  allocate (cube :: f)
  if (f%area() /= 24 .or. f%tag /= 7) stop 1
  if (any([kind_of(f), kind_of(5), kind_of('abcd'), kind_of(1.0)] /= [2, 3, 4, 0])) stop 2
  m = reshape(ramp(12), shape(m))
  if (rank_sum(m) /= 26 .or. rank_sum(9) /= 9 .or. rank_sum(m(0, :)) /= -3) stop 3
  if (any(m(2:-1:-2, 3) /= [12, 10])) stop 4
  if (twice('ab') /= 'abab') stop 5
  if (given() /= 0 .or. given(b=m(:, 1), c='x') /= 2) stop 6
  if (with_host(41) /= 42) stop 7

  squares = [(i*i, i = 0, 199)]
  if (any(some /= [100, 400, 900])) stop 8
  p(0:1, 5:6) => squares(2:5)
  if (p(1, 6) /= 25 .or. any(lbound(p) /= [0, 5])) stop 9
  table(2)%name = 'xyz'
  if (maxval(table%name(2:3)) /= 'yz' .or. sum(table%z(2)%im) /= 12) stop 10
  if (wide(1) == 1 .or. wide(2) /= 3) stop 11
  ucs = table(2)%name
  if (ichar(ucs(2:2)) /= 121) stop 12

  i = -3 + command_argument_count()
  big = 40
  if (2**i /= 0 .or. (-1)**i /= -1 .or. 3_8**(big - 1) /= 4052555153018976267_8) stop 13
  if (2.0**i /= 0.125 .or. 0.5d0**(-big) /= 2d0**40) stop 14
  z = (1, 1)
  if (z**(-i - 1) /= (0, 2) .or. abs(z*conjg(z) - 2) > 0) stop 15
  if (z**3 /= (-2, 2)) stop 20
  x = 13 - i
  if (x**3.0 /= 4096 .or. x**(-0.5) /= 0.25 .or. x**0.75 /= 8 .or. x**1.5 /= 64) stop 21

  total = 0
  t = 5
  do concurrent (i = 1:3, j = 6:1:-2, i /= 2) local_init(t) reduce(+:total)
    t = t + i*j
    total = total + t
  end do
  if (total /= 78 .or. t /= 5) stop 16
  do i = 10, 1, -4
  end do
  if (i /= -2) stop 17
  ! Each iteration's automatic array is released, or the stack would overflow.
  do i = 1, 100000
    block
      integer :: scratch(1000 + mod(i, 2))
      scratch(size(scratch)) = i
      total = rank_sum(scratch)
    end block
  end do
  if (total /= -1000) stop 18

  a = 0
  b = 0
  do i = 1, 4
    call step(a, b, i + command_argument_count())
    call step(b, a, i)
  end do
  if (any(b /= 2)) stop 19
  q => squares
  some => squares
  call through_pointers(q, some)
end program
