total = total - v(i)
short = short + 1_2
long = long + v(i)
wide = x(i) + wide
z = z + cmplx(v(i), 1)
if (mod(i, 100) == 0) then
  product = product*2
  scale = scale*2
  turn = turn*(0, 1)
end if
high = max(high, v(i))
hi = max(x(i), hi)
low = min(low, v(i), 60)
lo = min(lo, x(i))
all_bits = iand(all_bits, ior(i, 64))
any_bits = ior(any_bits, i)
odd_bits = ieor(odd_bits, i)
every = every .and. v(i) <= 50
some = some .or. i == 777
same = same .eqv. i > 3
differ = differ .neqv. i <= 5
