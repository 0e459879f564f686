! Every operator, in loops that Flang marks and in loops that it writes as branches.
program reductions
  implicit none
  integer, parameter :: n = 1000
  integer :: v(n), i, k, total, product, high, low, all_bits, any_bits, odd_bits, bins(0:6), many(100)
  integer(2) :: short
  integer(8) :: long
  real :: x(n), lo, hi, scale
  real(8) :: wide
  real(8) :: sums(3)
  complex :: z, turn
  logical :: every, some, same, differ

  v = [(mod(i*37, 101) - 50, i = 1, n)]
  x = v/4.0

  call reset
  do concurrent (i = 1:n) reduce(+:total, short, long, wide, z) reduce(*:product, scale, turn) &
      reduce(max:high, hi) reduce(min:low, lo) reduce(iand:all_bits) reduce(ior:any_bits) &
      reduce(ieor:odd_bits) reduce(.and.:every) reduce(.or.:some) reduce(.eqv.:same) &
      reduce(.neqv.:differ)
    include 'reductions.inc'
  end do
  call check(0)

  call reset
  do concurrent (i = 1:n) reduce(+:total, short, long, wide, z) reduce(*:product, scale, turn) &
      reduce(max:high, hi) reduce(min:low, lo) reduce(iand:all_bits) reduce(ior:any_bits) &
      reduce(ieor:odd_bits) reduce(.and.:every) reduce(.or.:some) reduce(.eqv.:same) &
      reduce(.neqv.:differ) local(k)
    k = 0
    do while (k < 2)
      k = k + 1
    end do
    include 'reductions.inc'
  end do
  call check(100)

  bins = 1
  many = 0
  sums = 0
  do concurrent (i = 1:n) reduce(+:bins, sums) reduce(max:many)
    bins(modulo(v(i), 7)) = bins(modulo(v(i), 7)) + 1
    sums = sums + [1, i, v(i)]
    many(mod(i, 100) + 1) = max(many(mod(i, 100) + 1), i)
  end do
  do concurrent (i = 1:n) reduce(+:bins) local(k)
    k = modulo(v(i), 7)
    select case (k)
    case (0:3)
      bins(k) = bins(k) + 1
    case default
      bins(k) = 2 + bins(k)
    end select
  end do
  do k = 0, 6
    if (bins(k) /= 1 + merge(2, 3, k <= 3)*count(modulo(v, 7) == k)) error stop 200
  end do
  if (any(sums /= [n, n*(n + 1)/2, sum(v)])) error stop 201
  if (many(1) /= n .or. many(43) /= 942) error stop 203

  ! Before Fortran 2023 there was no way to say REDUCE.
  total = 5
  do concurrent (i = 1:n)
    total = total + v(i)
  end do
  if (total /= 5 + sum(v)) error stop 202
  print '(a)', 'PASS'
contains
  subroutine reset
    total = 7; short = 1; long = 2_8**40; wide = 0.5; z = (1, 2)
    product = 3; scale = 0.25; turn = (1, 0)
    high = -99; hi = -99; low = 99; lo = 99
    all_bits = -1; any_bits = 0; odd_bits = 5
    every = .true.; some = .false.; same = .true.; differ = .false.
  end subroutine

  subroutine check(base)
    integer, intent(in) :: base
    if (total /= 7 - sum(v) .or. short /= 1 + n .or. long /= 2_8**40 + sum(v)) error stop base + 1
    if (wide /= 0.5 + sum(v)/4.0 .or. z /= cmplx(1 + sum(v), 2 + n)) error stop base + 2
    if (product /= 3*2**10 .or. scale /= 256 .or. turn /= (-1, 0)) error stop base + 3
    if (high /= 50 .or. hi /= 12.5 .or. low /= -50 .or. lo /= -12.5) error stop base + 4
    if (all_bits /= 64 .or. any_bits /= 1023 .or. odd_bits /= ieor(5, n)) error stop base + 5
    if (.not. every .or. .not. some .or. same .or. .not. differ) error stop base + 6
  end subroutine
end program
