! Bodies that make Flang drop the loop's marker.
program branches
  implicit none
  integer, parameter :: n = 60
  integer :: steps(n), kinds(n, n), want(n, n), i, j, k, m, stride

  do concurrent (i = 1:n) local(m, k)
    m = i
    k = 0
    do
      if (m == 1) exit
      m = merge(m/2, 3*m + 1, mod(m, 2) == 0)
      k = k + 1
    end do
    steps(i) = k
  end do
  if (steps(27) /= 111 .or. steps(1) /= 0 .or. steps(6) /= 8) error stop 1

  kinds = 7
  want = 7
  stride = -2
  do concurrent (j = n:1:stride, i = 1:n, i /= j)
    if (i > 50) then
      kinds(i, j) = -1
      cycle
    end if
    select case (mod(i + j, 4))
    case (0)
      kinds(i, j) = kinds(i, j) + 1
    case (1, 2)
      kinds(i, j) = steps(i)
    end select
    if (steps(i) < 0) error stop 2
  end do
  do j = n, 1, -2
    do i = 1, n
      if (i == j) cycle
      if (mod(i + j, 4) == 0) want(i, j) = 8
      if (mod(i + j, 4) == 1 .or. mod(i + j, 4) == 2) want(i, j) = steps(i)
      if (i > 50) want(i, j) = -1
    end do
  end do
  if (any(kinds /= want)) error stop 3

  do concurrent (j = 1:n)
    do concurrent (i = 1:j)
      k = 0
      do while (k*k < i)
        k = k + 1
      end do
      kinds(i, j) = k
    end do
    steps(j) = kinds(j, j)
  end do
  if (steps(49) /= 7 .or. steps(50) /= 8) error stop 4
  print '(a)', 'PASS'
end program
