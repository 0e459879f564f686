! The other half of abi_library.f90.
program abi_program
  use abi
  implicit none
  character(5), external :: joined
  character(5) :: text
  type(mixed) :: m
  type(large) :: l
  class(counter), allocatable :: c
  integer, target :: k
  integer :: lengths
  common /shared/ lengths

  m = scaled(mixed(1, 2.5, 4), -2_c_int8_t)
  if (m%i /= -2 .or. m%f /= -5 .or. m%d /= -8) stop 1
  l = gather(large([1, 2, 3]), 1, 2, 3, 4, 5, m)
  if (any(l%v /= [6, 7, 8])) stop 2
  if (widen((1.0, 2.0), (3d0, 4d0), (5.0_10, 6.0_10)) /= (9, 12)) stop 3
  if (narrow((1d0, -1d0)) /= (1, -1)) stop 4
  if (any(reversed([1, 2, 3]) /= [3, 2, 1]) .or. calls /= 1) stop 5
  c = made()
  if (c%next() /= 5 .or. .not. same_type_as(c, counter())) stop 6
  if (.not. c_associated(address(k), c_loc(k))) stop 7
  text = joined('abcd', 2, 'xyz')
  if (text /= 'abxyz' .or. lengths /= 43) stop 8
  call call_back(joined, text)
  if (text /= '13') stop 9
end program
