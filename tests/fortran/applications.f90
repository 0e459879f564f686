! Loops as applications write them. What it prints must agree with Flang's own build.
module numerics
  use iso_fortran_env
  use, intrinsic :: ieee_arithmetic
  implicit none
  type vec
    real(8) :: x=0, y=0, z=0
  contains
    procedure :: len => length_of
  end type
  type csr
    integer :: n
    integer, allocatable :: row(:), col(:)
    real(8), allocatable :: val(:)
  end type
  interface operator(+)
    module procedure add
  end interface
  real(8), parameter :: w(0:8) = [4d0/9, 1d0/9,1d0/9,1d0/9,1d0/9, 1d0/36,1d0/36,1d0/36,1d0/36]
  integer, parameter :: e(2,0:8) = reshape([0,0,1,0,0,1,-1,0,0,-1,1,1,-1,1,-1,-1,1,-1],[2,9])
contains
  elemental function add(a,b) result(c)
    type(vec), intent(in) :: a,b
    type(vec) :: c
    c = vec(a%x+b%x, a%y+b%y, a%z+b%z)
  end function
  pure real(8) function length_of(a)
    class(vec), intent(in) :: a
    length_of = sqrt(a%x**2+a%y**2+a%z**2)
  end function
  pure subroutine next_random(s, r)
    integer(int64), intent(inout) :: s
    real(8), intent(out) :: r
    s = ieor(s, ishft(s,13)); s = ieor(s, ishft(s,-7)); s = ieor(s, ishft(s,17))
    r = real(ibits(s,0,30),8)/2d0**30
  end subroutine
  pure subroutine thomas(a,b,c,d,x)
    real(8), intent(in) :: a(:),b(:),c(:),d(:)
    real(8), intent(out) :: x(:)
    real(8) :: cp(size(a)), dp(size(a)), m
    integer :: i, n
    n = size(a); cp(1)=c(1)/b(1); dp(1)=d(1)/b(1)
    do i=2,n
      m = b(i)-cp(i-1)*a(i); cp(i)=c(i)/m; dp(i)=(d(i)-dp(i-1)*a(i))/m
    end do
    x(n)=dp(n)
    do i=n-1,1,-1; x(i)=dp(i)-cp(i)*x(i+1); end do
  end subroutine
  pure subroutine add_up(n,x,y)
    integer, value :: n
    real(8), intent(in) :: x(n)
    real(8), intent(out) :: y
    y = sum(x)
  end subroutine
  pure subroutine reset(v, t)
    type(vec), intent(out) :: v
    real(8), intent(in) :: t
    type(vec) :: tmp
    tmp%y = t
    v = tmp
  end subroutine
  subroutine spmv(a,x,y)
    type(csr), intent(in) :: a
    real(8), intent(in) :: x(:)
    real(8), intent(out) :: y(:)
    integer :: i,k
    do concurrent (i=1:a%n)
      y(i) = 0
      do k=a%row(i),a%row(i+1)-1
        y(i) = y(i) + a%val(k)*x(a%col(k))
      end do
    end do
    do concurrent (i=1:a%n)
      y(i) = dot_product(a%val(a%row(i):a%row(i+1)-1), x(a%col(a%row(i):a%row(i+1)-1)))
    end do
  end subroutine
end module
program applications
  use numerics
  implicit none
  integer, parameter :: n=40
  type(vec) :: v(n), u(n)
  type(csr) :: a
  real(8) :: x(n), y(n), m(n,n), t(n,n), f(0:8,n,n), g(0:8,n,n), r, r3(3,3), q(3), rho, ux(2)
  real(8), allocatable :: al(:,:), cc(:)
  integer(int64) :: s
  integer :: i,j,k,hits,loc(n)
  character(8) :: names(n)
  logical :: ok(n)
 interface; subroutine double_rows(a); real(8) a(:,:); end; end interface
  x = [(i,i=1,n)]; m = 1; f = 1; names = 'ab'
  allocate(al(n,n), source=2d0); allocate(cc(n), source=1d0)
  do concurrent (i=1:n)
    v(i) = vec(i,1,2)
    call reset(u(i), 3d0)
    u(i) = u(i) + v(i)
    y(i) = u(i)%len()
  end do
  print *, sum(y)
  hits = 0
  do concurrent (i=1:n) local(s,r,k) reduce(+:hits)
    s = 88172645463325252_int64 + i
    do k=1,10
      call next_random(s,r)
      if (r < 0.5) hits = hits + 1
    end do
  end do
  print *, hits
  do concurrent (j=1:n)
    call thomas(m(:,j), 4*x, m(j,:), x, t(:,j))
  end do
 call double_rows(t)
  print *, sum(t)
  do concurrent (j=1:n)
    call add_up(n, t(:,j), y(j))
  end do
  do concurrent (j=1:n)
    call add_up(n, t(j,:), x(j))
  end do
  do concurrent (j=1:n)
    call add_up(n, al(:,j), cc(j))
  end do
  print *, sum(y), sum(x), sum(cc)
  do concurrent (i=1:n,j=1:n) local(rho,ux,k)
    rho = sum(f(:,i,j))
    ux = matmul(real(e,8), f(:,i,j))/rho
    do k=0,8
      g(k,modulo(i+e(1,k)-1,n)+1,modulo(j+e(2,k)-1,n)+1) = w(k)*rho*(1+3*dot_product(e(:,k),ux))
    end do
  end do
  print *, sum(g)
  do concurrent (i=1:n) local(r3,q)
    r3 = reshape([(real(k*i,8),k=1,9)],[3,3])
    q = matmul(transpose(r3), cshift(r3(:,1),1))
    loc(i) = maxloc(q,1) + minloc(m(:,i),dim=1) + count(q>0) + popcnt(i) + leadz(i)
    y(i) = product(q/100) + maxval(sum(r3,dim=1)) + transfer(int(i,8),1d0)
    ok(i) = ieee_is_nan(y(i)) .or. any(q<0) .or. ieee_is_finite(x(i))
  end do
  print *, sum(loc), sum(y), count(ok)
  do concurrent (i=1:n)
    ok(i) = names(i) == 'ab' .and. len_trim(names(i)) == 2
  end do
  do concurrent (i=1:n)
    associate(c => t(:,i), z => v(i)%z)
      c = c*z
      z = sum(c)
    end associate
  end do
  do concurrent (i=2:n:2)
    al(:,i) = al(:,i-1) + cc
    al(1:2,i) = [x(i), y(1)]
  end do
  print *, sum(v%z), count(ok), sum(al)
  a%n = n; a%row = [(2*i-1,i=1,n+1)]; a%col = [(mod(i*7,n)+1,i=1,2*n)]; a%val = [(i,i=1,2*n)]
  call spmv(a,x,y)
  print *, sum(y)
  do concurrent (integer :: ii=1:n)
    loc(ii) = ii
  end do
  do concurrent (i=1:n)
    v(i) = u(n+1-i)
    y(i) = sum(x, mask=x>i)/max(1,count(x>i)) + norm2(t(:,i))
  end do
  print *, sum(loc), sum(y)
end program
subroutine double_rows(a)
 real(8) :: a(:,:)
 interface
 pure subroutine double(n,x)
  integer, intent(in) :: n
  real(8), intent(inout) :: x(n)
 end
 end interface
 do concurrent (i=1:size(a,1))
  call double(size(a,2), a(i,:))
 end do
end
pure subroutine double(n,x)
  integer, intent(in) :: n
  real(8), intent(inout) :: x(n)
  x = 2*x + 1
end
