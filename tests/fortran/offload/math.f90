! Elemental intrinsics in a kernel, against the same on the host.
program math
  implicit none
  integer, parameter :: n = 64, functions = 34
  real :: singles(functions, n)
  real(8) :: doubles(functions, n)
  complex(8) :: z(n)
  integer :: i

  do concurrent (i = 1:n)
    singles(:, i) = of_single(i/65.0)
    doubles(:, i) = of_double(i/65d0)
    z(i) = of_complex(cmplx(i/65d0, -0.3d0, 8))
  end do
  do i = 1, n
    if (any(abs(singles(:, i) - of_single(i/65.0)) > 1e-5*(1 + abs(singles(:, i))))) error stop 1
    if (any(abs(doubles(:, i) - of_double(i/65d0)) > 1e-13*(1 + abs(doubles(:, i))))) error stop 2
    if (abs(z(i) - of_complex(cmplx(i/65d0, -0.3d0, 8))) > 1e-13*abs(z(i))) error stop 3
  end do
  print '(a)', 'PASS'
contains
  pure function of_single(x) result(y)
    real, intent(in) :: x
    real :: y(functions)
    include 'math.inc'
  end function

  pure function of_double(x) result(y)
    real(8), intent(in) :: x
    real(8) :: y(functions)
    include 'math.inc'
  end function

  pure complex(8) function of_complex(x)
    complex(8), intent(in) :: x
    of_complex = sqrt(x) + exp(x)*log(x) + sin(x)/cos(x) + x**x + x**(-3) + abs(x) + tanh(x)
  end function
end program
