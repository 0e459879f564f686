// Every operation of the 2020 dialect. A function after `// gives` must return that value.
!point = type !fir.type<point{x:i32,y:f64}>
!shape = type !fir.type<shape{side:i64}>
!square = type !fir.type<square{parent:!shape,pad:i8}>
!cube = type !fir.type<cube{parent:!square}>
!sized = type !fir.type<sized(m:i32,n:i32){v:i64}>
!grid = type !fir.array<3x4xi64>

// gives 42
func @alloca_store_load() -> i64 {
  %p = fir.alloca !fir.int<8>
  %c = constant 42 : i64
  %v = fir.convert %c : (i64) -> !fir.int<8>
  fir.store %v to %p : !fir.ref<!fir.int<8>>
  %w = fir.load %p : !fir.ref<!fir.int<8>>
  %n = fir.no_reassoc %w : !fir.int<8>
  %r = fir.convert %n : (!fir.int<8>) -> i64
  return %r : i64
}

// gives 285
func @allocmem_do_loop_freemem() -> i64 {
  %c0 = constant 0 : index
  %c1 = constant 1 : index
  %c9 = constant 9 : index
  %c10 = constant 10 : index
  %zero = constant 0 : i64
  %h = fir.allocmem !fir.array<?xi64>, %c10
  fir.do_loop %i = %c0 to %c9 step %c1 unordered {
    %p = fir.coordinate_of %h, %i : (!fir.heap<!fir.array<?xi64>>, index) -> !fir.ref<i64>
    %k = index_cast %i : index to i64
    %s = muli %k, %k : i64
    fir.store %s to %p : !fir.ref<i64>
  }
  %sum = fir.do_loop %i = %c0 to %c9 step %c1 iter_args(%x = %zero) -> (i64) {
    %p = fir.coordinate_of %h, %i : (!fir.heap<!fir.array<?xi64>>, index) -> !fir.ref<i64>
    %v = fir.load %p : !fir.ref<i64>
    %y = addi %x, %v : i64
    fir.result %y : i64
  }
  fir.freemem %h : !fir.heap<!fir.array<?xi64>>
  return %sum : i64
}

// gives 81
func @iterate_while_stops() -> i64 {
  %c1 = constant 1 : index
  %c99 = constant 99 : index
  %true = constant true
  %one = constant 1 : i64
  %three = constant 3 : i64
  %limit = constant 50 : i64
  %r:2 = fir.iterate_while (%i = %c1 to %c99 step %c1) and (%go = %true) iter_args(%x = %one) -> (i64) {
    %y = muli %x, %three : i64
    %more = cmpi "slt", %y, %limit : i64
    fir.result %more, %y : i1, i64
  }
  return %r#1 : i64
}

// Appends a decimal digit, or several.
func @digits(%so_far : i64, %next : i64) -> i64 {
  %ten = constant 10 : i64
  %shifted = muli %so_far, %ten : i64
  %r = addi %shifted, %next : i64
  return %r : i64
}

func @bit(%so_far : i64, %next : i1) -> i64 {
  %r = fir.if %next -> (i64) {
    %one = constant 1 : i64
    fir.result %one : i64
  } else {
    %two = constant 2 : i64
    fir.result %two : i64
  }
  %s = fir.call @digits(%so_far, %r) : (i64, i64) -> i64
  return %s : i64
}

// Fills the grid with 0 to 11, in memory order.
func @fill(%g : !fir.ref<!grid>) {
  %c0 = constant 0 : index
  %c1 = constant 1 : index
  %c11 = constant 11 : index
  %flat = fir.convert %g : (!fir.ref<!grid>) -> !fir.ref<!fir.array<?xi64>>
  fir.do_loop %i = %c0 to %c11 step %c1 {
    %p = fir.coordinate_of %flat, %i : (!fir.ref<!fir.array<?xi64>>, index) -> !fir.ref<i64>
    %k = index_cast %i : index to i64
    fir.store %k to %p : !fir.ref<i64>
  }
  return
}

// gives 7
func @arrays_are_column_major() -> i64 {
  %g = fir.alloca !grid
  call @fill(%g) : (!fir.ref<!grid>) -> ()
  %c1 = constant 1 : i32
  %c2 = constant 2 : i32
  %p = fir.coordinate_of %g, %c1, %c2 : (!fir.ref<!grid>, i32, i32) -> !fir.ref<i64>
  %r = fir.load %p : !fir.ref<i64>
  return %r : i64
}

// The lower bound 5, the extent 4, a stride of 24 bytes carried into the 4, and element 6.
// gives 5646
func @gendims_embox_box_dims() -> i64 {
  %g = fir.alloca !grid
  call @fill(%g) : (!fir.ref<!grid>) -> ()
  %c0 = constant 0 : i64
  %c2 = constant 2 : i64
  %c3 = constant 3 : i64
  %c4 = constant 4 : i64
  %c5 = constant 5 : i64
  %d = fir.gendims %c5, %c4, %c3 : (i64, i64, i64) -> !fir.dims<1>
  %b = fir.embox %g, %d : (!fir.ref<!grid>, !fir.dims<1>) -> !fir.box<!fir.array<?xi64>>
  %t:3 = fir.box_dims %b, %c0 : (!fir.box<!fir.array<?xi64>>, i64) -> (i64, i64, i64)
  %p = fir.coordinate_of %b, %c2 : (!fir.box<!fir.array<?xi64>>, i64) -> !fir.ref<i64>
  %v = fir.load %p : !fir.ref<i64>
  %0 = call @digits(%t#0, %t#1) : (i64, i64) -> i64
  %1 = call @digits(%0, %t#2) : (i64, i64) -> i64
  %2 = call @digits(%1, %v) : (i64, i64) -> i64
  return %2 : i64
}

// 8 bytes, rank 2, an array, allocatable, not a pointer, and the same address.
// gives 821121
func @box_queries() -> i64 {
  %h = fir.allocmem !grid
  %b = fir.embox %h : (!fir.heap<!grid>) -> !fir.box<!fir.heap<!grid>>
  %size = fir.box_elesize %b : (!fir.box<!fir.heap<!grid>>) -> i64
  %rank = fir.box_rank %b : (!fir.box<!fir.heap<!grid>>) -> i64
  %array = fir.box_isarray %b : (!fir.box<!fir.heap<!grid>>) -> i1
  %alloc = fir.box_isalloc %b : (!fir.box<!fir.heap<!grid>>) -> i1
  %ptr = fir.box_isptr %b : (!fir.box<!fir.heap<!grid>>) -> i1
  %a = fir.box_addr %b : (!fir.box<!fir.heap<!grid>>) -> !fir.heap<!grid>
  %x = fir.convert %a : (!fir.heap<!grid>) -> i64
  %y = fir.convert %h : (!fir.heap<!grid>) -> i64
  %same = cmpi "eq", %x, %y : i64
  %0 = call @digits(%size, %rank) : (i64, i64) -> i64
  %1 = call @bit(%0, %array) : (i64, i1) -> i64
  %2 = call @bit(%1, %alloc) : (i64, i1) -> i64
  %3 = call @bit(%2, %ptr) : (i64, i1) -> i64
  %4 = call @bit(%3, %same) : (i64, i1) -> i64
  fir.freemem %h : !fir.heap<!grid>
  return %4 : i64
}

// 8 bytes, rank 2, no flags, the type of an i64, and element (1, 2) of a box made from the parts.
// gives 82017
func @unbox_undoes_embox() -> i64 {
  %g = fir.alloca !grid
  call @fill(%g) : (!fir.ref<!grid>) -> ()
  %b = fir.embox %g : (!fir.ref<!grid>) -> !fir.box<!grid>
  %u:6 = fir.unbox %b : (!fir.box<!grid>) -> (!fir.ref<!grid>, i64, i64, !fir.tdesc<i64>, i64, !fir.dims<2>)
  %again = fir.embox %u#0, %u#5 : (!fir.ref<!grid>, !fir.dims<2>) -> !fir.box<!grid>
  %c1 = constant 1 : i32
  %c2 = constant 2 : i32
  %p = fir.coordinate_of %again, %c1, %c2 : (!fir.box<!grid>, i32, i32) -> !fir.ref<i64>
  %v = fir.load %p : !fir.ref<i64>
  %t = fir.gentypedesc i64
  %x = fir.convert %t : (!fir.tdesc<i64>) -> i64
  %y = fir.convert %u#3 : (!fir.tdesc<i64>) -> i64
  %same = cmpi "eq", %x, %y : i64
  %0 = call @digits(%u#1, %u#2) : (i64, i64) -> i64
  %1 = call @digits(%0, %u#4) : (i64, i64) -> i64
  %2 = call @bit(%1, %same) : (i64, i1) -> i64
  %3 = call @digits(%2, %v) : (i64, i64) -> i64
  return %3 : i64
}

// gives 12
func @box_tdesc_is_the_dynamic_type() -> i64 {
  %s = fir.alloca !square
  %b = fir.embox %s : (!fir.ref<!square>) -> !fir.box<!square>
  %any = fir.convert %b : (!fir.box<!square>) -> !fir.box<!shape>
  %t = fir.box_tdesc %any : (!fir.box<!shape>) -> !fir.tdesc<!shape>
  %of_square = fir.gentypedesc !square
  %of_shape = fir.gentypedesc !shape
  %x = fir.convert %t : (!fir.tdesc<!shape>) -> i64
  %y = fir.convert %of_square : (!fir.tdesc<!square>) -> i64
  %z = fir.convert %of_shape : (!fir.tdesc<!shape>) -> i64
  %is_square = cmpi "eq", %x, %y : i64
  %is_shape = cmpi "eq", %x, %z : i64
  %zero = constant 0 : i64
  %0 = call @bit(%zero, %is_square) : (i64, i1) -> i64
  %1 = call @bit(%0, %is_shape) : (i64, i1) -> i64
  return %1 : i64
}

func @last_character(%s : !fir.boxchar<1>, %unused : i32) -> i64 {
  %u:2 = fir.unboxchar %s : (!fir.boxchar<1>) -> (!fir.ref<!fir.char<1>>, i64)
  %one = constant 1 : i64
  %last = subi %u#1, %one : i64
  %all = fir.convert %u#0 : (!fir.ref<!fir.char<1>>) -> !fir.ref<!fir.array<?x!fir.char<1>>>
  %p = fir.coordinate_of %all, %last : (!fir.ref<!fir.array<?x!fir.char<1>>>, i64) -> !fir.ref<!fir.char<1>>
  %c = fir.load %p : !fir.ref<!fir.char<1>>
  %r = fir.convert %c : (!fir.char<1>) -> i64
  return %r : i64
}

// The code of 'c', then the length.
// gives 993
func @characters() -> i64 {
  %s = fir.string_lit "abc"(3) : !fir.char<1>
  %m = fir.alloca !fir.array<3x!fir.char<1>>
  fir.store %s to %m : !fir.ref<!fir.array<3x!fir.char<1>>>
  %p = fir.convert %m : (!fir.ref<!fir.array<3x!fir.char<1>>>) -> !fir.ref<!fir.char<1>>
  %c3 = constant 3 : i32
  %b = fir.emboxchar %p, %c3 : (!fir.ref<!fir.char<1>>, i32) -> !fir.boxchar<1>
  %code = fir.call @last_character(%b, %c3) : (!fir.boxchar<1>, i32) -> i64
  %n = fir.boxchar_len %b : (!fir.boxchar<1>) -> i64
  %r = call @digits(%code, %n) : (i64, i64) -> i64
  return %r : i64
}

// gives 946
func @wide_characters() -> i64 {
  %s = fir.string_lit [945, 946](2) : !fir.char<2>
  %c1 = constant 1 : i32
  %c = fir.extract_value %s, %c1 : (!fir.array<2x!fir.char<2>>, i32) -> !fir.char<2>
  %r = fir.convert %c : (!fir.char<2>) -> i64
  return %r : i64
}

func @add_host(%x : i64, %host : !fir.ref<tuple<i64>>) -> i64 {
  %c0 = constant 0 : i32
  %p = fir.coordinate_of %host, %c0 : (!fir.ref<tuple<i64>>, i32) -> !fir.ref<i64>
  %v = fir.load %p : !fir.ref<i64>
  %r = addi %x, %v : i64
  return %r : i64
}

// gives 13
func @procedures_with_hosts() -> i64 {
  %host = fir.alloca tuple<i64>
  %p = fir.convert %host : (!fir.ref<tuple<i64>>) -> !fir.ref<i64>
  %five = constant 5 : i64
  %three = constant 3 : i64
  fir.store %five to %p : !fir.ref<i64>
  %b = fir.emboxproc @add_host, %host : ((i64, !fir.ref<tuple<i64>>) -> i64, !fir.ref<tuple<i64>>) -> !fir.boxproc<(i64, !fir.ref<tuple<i64>>) -> i64>
  %u:2 = fir.unboxproc %b : (!fir.boxproc<(i64, !fir.ref<tuple<i64>>) -> i64>) -> ((i64, !fir.ref<tuple<i64>>) -> i64, !fir.ref<tuple<i64>>)
  %h = fir.boxproc_host %b : (!fir.boxproc<(i64, !fir.ref<tuple<i64>>) -> i64>) -> !fir.ref<tuple<i64>>
  %0 = fir.call %u#0(%three, %u#1) : (i64, !fir.ref<tuple<i64>>) -> i64
  %1 = fir.call %u#0(%0, %h) : (i64, !fir.ref<tuple<i64>>) -> i64
  return %1 : i64
}

func @make_point(%x : i32, %y : f64) -> !point {
  %u = fir.undefined !point
  %fx = fir.field_index x, !point
  %fy = fir.field_index y, !point
  %0 = fir.insert_value %u, %x, %fx : (!point, i32, !fir.field) -> !point
  %1 = fir.insert_value %0, %y, %fy : (!point, f64, !fir.field) -> !point
  return %1 : !point
}

// gives 7.5
func @records() -> f64 {
  %x = constant 5 : i32
  %y = constant 2.5 : f64
  %v = call @make_point(%x, %y) : (i32, f64) -> !point
  %m = fir.alloca !point
  fir.store %v to %m : !fir.ref<!point>
  %fx = fir.field_index x, !point
  %fy = fir.field_index y, !point
  %p = fir.coordinate_of %m, %fy : (!fir.ref<!point>, !fir.field) -> !fir.ref<f64>
  %b = fir.load %p : !fir.ref<f64>
  %i = fir.extract_value %v, %fx : (!point, !fir.field) -> i32
  %a = fir.convert %i : (i32) -> f64
  %r = fir.addf %a, %b : f64
  return %r : f64
}

// gives 108
func @values_take_run_time_indices() -> i64 {
  %g = fir.alloca !grid
  call @fill(%g) : (!fir.ref<!grid>) -> ()
  %v = fir.load %g : !fir.ref<!grid>
  %c0 = constant 0 : i64
  %c2 = constant 2 : i64
  %c100 = constant 100 : i64
  %two = call @digits(%c0, %c2) : (i64, i64) -> i64
  %w = fir.insert_value %v, %c100, %two, %c0 : (!grid, i64, i64, i64) -> !grid
  %a = fir.extract_value %w, %c2, %c0 : (!grid, i64, i64) -> i64
  %b = fir.extract_value %w, %two, %two : (!grid, i64, i64) -> i64
  %r = addi %a, %b : i64
  return %r : i64
}

fir.global internal @fixed : !sized {
  fir.global_len n, 9 : i32
  %0 = fir.undefined !sized
  fir.has_value %0 : !sized
}

func @length_n(%b : !fir.box<!sized>) -> i64 {
  %n = fir.len_param_index n, !sized
  %p = fir.coordinate_of %b, %n : (!fir.box<!sized>, !fir.len) -> !fir.ref<i32>
  %v = fir.load %p : !fir.ref<i32>
  %r = sexti %v : i32 to i64
  return %r : i64
}

// gives 49
func @len_parameters() -> i64 {
  %c3 = constant 3 : i32
  %c4 = constant 4 : i32
  %s = fir.alloca !sized(%c3, %c4 : i32, i32)
  %b = fir.embox %s(%c3, %c4) : (!fir.ref<!sized>, i32, i32) -> !fir.box<!sized>
  %g = fir.address_of(@fixed) : !fir.ref<!sized>
  %c = fir.embox %g : (!fir.ref<!sized>) -> !fir.box<!sized>
  %0 = call @length_n(%b) : (!fir.box<!sized>) -> i64
  %1 = call @length_n(%c) : (!fir.box<!sized>) -> i64
  %r = call @digits(%0, %1) : (i64, i64) -> i64
  return %r : i64
}

fir.global @seven(7 : i64) : i64
fir.global common @blank : i64
fir.global weak @computed constant : i64 {
  %0 = constant 3 : i32
  %1 = fir.convert %0 : (i32) -> i64
  fir.has_value %1 : i64
}

// gives 703
func @globals() -> i64 {
  %a = fir.address_of(@seven) : !fir.ref<i64>
  %b = fir.address_of(@blank) : !fir.ref<i64>
  %c = fir.address_of(@computed) : !fir.ref<i64>
  %x = fir.load %a : !fir.ref<i64>
  %y = fir.load %b : !fir.ref<i64>
  %z = fir.load %c : !fir.ref<i64>
  %0 = call @digits(%x, %y) : (i64, i64) -> i64
  %1 = call @digits(%0, %z) : (i64, i64) -> i64
  return %1 : i64
}

func @choose(%k : i32) -> i64 {
  %c1 = constant 1 : i64
  %c2 = constant 2 : i64
  %c3 = constant 3 : i64
  fir.select %k : i32 [4, ^done(%c1 : i64), -1, ^done(%c2 : i64), unit, ^rank]
^rank:
  fir.select_rank %k : i32 [2, ^done(%c3 : i64), unit, ^cases]
^cases:
  %k10 = constant 10 : i32
  %k20 = constant 20 : i32
  %k30 = constant 30 : i32
  %k0 = constant 0 : i32
  %c4 = constant 4 : i64
  %c5 = constant 5 : i64
  %c6 = constant 6 : i64
  %c7 = constant 7 : i64
  fir.select_case %k : i32 [#fir.point, %k30, ^done(%c4 : i64), #fir.interval, %k10, %k20, ^done(%c5 : i64), #fir.lower, %k30, ^done(%c6 : i64), #fir.upper, %k0, ^done(%c7 : i64), unit, ^never]
^never:
  fir.unreachable
^done(%r : i64):
  return %r : i64
}

func @then_choose(%so_far : i64, %k : i32) -> i64 {
  %next = call @choose(%k) : (i32) -> i64
  %r = call @digits(%so_far, %next) : (i64, i64) -> i64
  return %r : i64
}

// gives 12345567
func @selects() -> i64 {
  %zero = constant 0 : i64
  %a = constant 4 : i32
  %b = constant -1 : i32
  %c = constant 2 : i32
  %d = constant 30 : i32
  %e = constant 10 : i32
  %f = constant 20 : i32
  %g = constant 31 : i32
  %h = constant -5 : i32
  %0 = call @then_choose(%zero, %a) : (i64, i32) -> i64
  %1 = call @then_choose(%0, %b) : (i64, i32) -> i64
  %2 = call @then_choose(%1, %c) : (i64, i32) -> i64
  %3 = call @then_choose(%2, %d) : (i64, i32) -> i64
  %4 = call @then_choose(%3, %e) : (i64, i32) -> i64
  %5 = call @then_choose(%4, %f) : (i64, i32) -> i64
  %6 = call @then_choose(%5, %g) : (i64, i32) -> i64
  %7 = call @then_choose(%6, %h) : (i64, i32) -> i64
  return %7 : i64
}

func @then_classify(%so_far : i64, %b : !fir.box<none>) -> i64 {
  %c1 = constant 1 : i64
  %c2 = constant 2 : i64
  %c3 = constant 3 : i64
  %c4 = constant 4 : i64
  fir.select_type %b : !fir.box<none> [#fir.subsumed<!shape>, ^done(%c1 : i64), #fir.instance<!square>, ^done(%c2 : i64), #fir.instance<!fir.int<4>>, ^done(%c3 : i64), unit, ^done(%c4 : i64)]
^done(%next : i64):
  %r = call @digits(%so_far, %next) : (i64, i64) -> i64
  return %r : i64
}

// gives 1234
func @select_type() -> i64 {
  %zero = constant 0 : i64
  %a = fir.alloca !cube
  %b = fir.alloca !square
  %c = fir.alloca i32
  %d = fir.alloca !point
  %ba = fir.embox %a : (!fir.ref<!cube>) -> !fir.box<none>
  %bb = fir.embox %b : (!fir.ref<!square>) -> !fir.box<none>
  %bc = fir.embox %c : (!fir.ref<i32>) -> !fir.box<none>
  %bd = fir.embox %d : (!fir.ref<!point>) -> !fir.box<none>
  %0 = call @then_classify(%zero, %ba) : (i64, !fir.box<none>) -> i64
  %1 = call @then_classify(%0, %bb) : (i64, !fir.box<none>) -> i64
  %2 = call @then_classify(%1, %bc) : (i64, !fir.box<none>) -> i64
  %3 = call @then_classify(%2, %bd) : (i64, !fir.box<none>) -> i64
  return %3 : i64
}

func @append_one(%self : !fir.box<!shape>, %so_far : i64) -> i64 {
  %next = constant 1 : i64
  %r = call @digits(%so_far, %next) : (i64, i64) -> i64
  return %r : i64
}

func @append_two(%self : !fir.box<!shape>, %so_far : i64) -> i64 {
  %next = constant 2 : i64
  %r = call @digits(%so_far, %next) : (i64, i64) -> i64
  return %r : i64
}

func @append_three(%so_far : i64, %self : !fir.box<!shape>) -> i64 {
  %next = constant 3 : i64
  %r = call @digits(%so_far, %next) : (i64, i64) -> i64
  return %r : i64
}

fir.dispatch_table @shape {
  fir.dt_entry "area", @append_one
  fir.dt_entry "name", @append_three
}

fir.dispatch_table @square {
  fir.dt_entry "area", @append_two
  "fir.end"() : () -> ()
}

// The shape's own method, the square's override, and what the square inherits.
// gives 123
func @dispatch() -> i64 {
  %zero = constant 0 : i64
  %a = fir.alloca !shape
  %b = fir.alloca !square
  %ba = fir.embox %a : (!fir.ref<!shape>) -> !fir.box<!shape>
  %bb = fir.embox %b : (!fir.ref<!square>) -> !fir.box<!shape>
  %0 = fir.dispatch "area"(%ba, %zero) : (!fir.box<!shape>, i64) -> i64
  %1 = fir.dispatch area(%bb, %0) : (!fir.box<!shape>, i64) -> i64
  %2 = fir.dispatch "name"(%1, %bb) {pass_arg_pos = 1 : i32} : (i64, !fir.box<!shape>) -> i64
  return %2 : i64
}

// -((((2.5 + 4) * 4 - 2.5) / 4) mod 2.5)
// gives -0.875
func @reals() -> f64 {
  %a = fir.constf(#fir.real<8, 2.5>) : !fir.real<8>
  %single = fir.constf(#fir.real<4, i x40800000>) : !fir.real<4>
  %b = fir.convert %single : (!fir.real<4>) -> !fir.real<8>
  %0 = fir.addf %a, %b : !fir.real<8>
  %1 = fir.mulf %0, %b : !fir.real<8>
  %2 = fir.subf %1, %a : !fir.real<8>
  %3 = fir.divf %2, %b : !fir.real<8>
  %4 = fir.modf %3, %a : !fir.real<8>
  %5 = fir.negf %4 : !fir.real<8>
  %r = fir.convert %5 : (!fir.real<8>) -> f64
  return %r : f64
}

// The wide kinds hold what a double cannot.
// gives 112
func @wide_reals() -> i64 {
  %zero = constant 0 : i64
  %a = fir.constf(#fir.real<10, 1.000000000000000001>) : !fir.real<10>
  %b = fir.constf(#fir.real<10, 1.0>) : !fir.real<10>
  %c = fir.constf(#fir.real<16, 1.000000000000000000000000001>) : !fir.real<16>
  %d = fir.convert %b : (!fir.real<10>) -> !fir.real<16>
  %x = fir.cmpf "ogt", %a, %b : !fir.real<10>
  %y = fir.cmpf "ogt", %c, %d : !fir.real<16>
  %z = fir.cmpf "uno", %c, %d : !fir.real<16>
  %0 = call @bit(%zero, %x) : (i64, i1) -> i64
  %1 = call @bit(%0, %y) : (i64, i1) -> i64
  %2 = call @bit(%1, %z) : (i64, i1) -> i64
  return %2 : i64
}

// With a = 1 + 2i and b = 3 - i, -((a * b + a - b) / a) is -3.8 - 0.4i. This gives 10 re + im.
// gives -38.4
func @complex_numbers() -> f64 {
  %narrow = fir.constc(#fir.real<4, 1.0>, #fir.real<4, 2.0>) : !fir.complex<4>
  %a = fir.convert %narrow : (!fir.complex<4>) -> !fir.complex<8>
  %b = fir.constc(#fir.real<8, 3.0>, #fir.real<8, -1.0>) : !fir.complex<8>
  %0 = fir.mulc %a, %b : !fir.complex<8>
  %1 = fir.addc %0, %a : !fir.complex<8>
  %2 = fir.subc %1, %b : !fir.complex<8>
  %3 = fir.divc %2, %a : !fir.complex<8>
  %4 = fir.negc %3 : !fir.complex<8>
  %c0 = constant 0 : i32
  %c1 = constant 1 : i32
  %re = fir.extract_value %4, %c0 : (!fir.complex<8>, i32) -> f64
  %im = fir.extract_value %4, %c1 : (!fir.complex<8>, i32) -> f64
  %ten = constant 10.0 : f64
  %5 = mulf %re, %ten : f64
  %r = addf %5, %im : f64
  return %r : f64
}

// gives 121
func @complex_comparisons() -> i64 {
  %zero = constant 0 : i64
  %a = fir.constc(#fir.real<4, 1.0>, #fir.real<4, 2.0>) : !fir.complex<4>
  %b = fir.constc(#fir.real<4, 1.0>, #fir.real<4, 3.0>) : !fir.complex<4>
  %x = fir.cmpc "oeq", %a, %a : !fir.complex<4>
  %y = fir.cmpc "oeq", %a, %b : !fir.complex<4>
  %z = fir.cmpc "une", %a, %b : !fir.complex<4>
  %0 = call @bit(%zero, %x) : (i64, i1) -> i64
  %1 = call @bit(%0, %y) : (i64, i1) -> i64
  %2 = call @bit(%1, %z) : (i64, i1) -> i64
  return %2 : i64
}

// Any integer but 0 is true, even if its low byte is 0, and true is 1.
// gives 1
func @logicals() -> i64 {
  %a = constant 256 : i32
  %l = fir.convert %a : (i32) -> !fir.logical<1>
  %f = fir.convert %l : (!fir.logical<1>) -> f32
  %r = fir.convert %f : (f32) -> i64
  %true = constant true
  cond_br %true, ^done(%r : i64), ^other
^other:
  %zero = constant 0 : i64
  br ^done(%zero : i64)
^done(%v : i64):
  return %v : i64
}
