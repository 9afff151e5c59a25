; What all compiled blocks call. It is compiled once, after inline.ll.
;
; Once Python has raised, calls of it do nothing and give 0, and the fuel is gone. So the code
; runs on only to its next check.

declare ptr @PyFloat_FromDouble(double)
declare double @PyFloat_AsDouble(ptr)
declare ptr @PyLong_FromLongLong(i64)
declare i64 @PyLong_AsLongLong(ptr)
declare ptr @PyLong_AsVoidPtr(ptr)
declare ptr @PyList_New(i64)
declare i32 @PyList_Append(ptr, ptr)
declare ptr @PyDict_GetItem(ptr, ptr)
declare i32 @PyObject_IsTrue(ptr)
declare ptr @PyObject_Vectorcall(ptr, ptr, i64, ptr)
declare ptr @PyUnicode_Concat(ptr, ptr)
declare ptr @PyUnicode_Substring(ptr, i64, i64)

define void @fail(ptr %run) {
  %at = getelementptr %Run, ptr %run, i32 0, i32 8
  store i64 1, ptr %at
  store i64 -1, ptr %run
  ret void
}

; A reference of the caller's own.
define ptr @box(ptr %run, double %d, ptr %p) {
  %is_number = icmp eq ptr %p, null
  br i1 %is_number, label %number, label %object
number:
  %made = call ptr @PyFloat_FromDouble(double %d)
  %failed = icmp eq ptr %made, null
  br i1 %failed, label %none, label %done
done:
  ret ptr %made
none:
  call void @fail(ptr %run)
  call void @Py_IncRef(ptr $NONE)
  ret ptr $NONE
object:
  call void @Py_IncRef(ptr %p)
  ret ptr %p
}

define void @replace_object(ptr %run, ptr %slot, double %d, ptr %p) {
  %new = call ptr @box(ptr %run, double %d, ptr %p)
  %old = load ptr, ptr %slot
  store ptr %new, ptr %slot
  call void @Py_DecRef(ptr %old)
  ret void
}

; A new object stays in `kept` until the same call is made again.
define %Value @keep(ptr %run, ptr %kept, ptr %object) {
  %failed = icmp eq ptr %object, null
  br i1 %failed, label %none, label %some
none:
  call void @fail(ptr %run)
  ret %Value zeroinitializer
some:
  %old = load ptr, ptr %kept
  store ptr %object, ptr %kept
  call void @Py_DecRef(ptr %old)
  %value = call %Value @read(ptr %kept)
  ret %Value %value
}

define %Value @call_with(ptr %run, ptr %kept, ptr %function, ptr %values, i64 %count) {
start:
  %objects = alloca ptr, i64 $MOST_VALUES
  %failed = call i1 @has_failed(ptr %run)
  br i1 %failed, label %none, label %boxing
none:
  ret %Value zeroinitializer
boxing:
  %at = phi i64 [0, %start], [%next, %box]
  %is_full = icmp eq i64 %at, %count
  br i1 %is_full, label %call, label %box
box:
  %place = getelementptr %Value, ptr %values, i64 %at
  %d = load double, ptr %place
  %p = call ptr @field(ptr %place, i64 8)
  %object = call ptr @box(ptr %run, double %d, ptr %p)
  %slot = getelementptr ptr, ptr %objects, i64 %at
  store ptr %object, ptr %slot
  %next = add i64 %at, 1
  br label %boxing
call:
  %result = call ptr @PyObject_Vectorcall(ptr %function, ptr %objects, i64 %count, ptr null)
  br label %freeing
freeing:
  %left = phi i64 [%count, %call], [%last, %free]
  %is_empty = icmp eq i64 %left, 0
  br i1 %is_empty, label %done, label %free
free:
  %last = sub i64 %left, 1
  %used_slot = getelementptr ptr, ptr %objects, i64 %last
  %used = load ptr, ptr %used_slot
  call void @Py_DecRef(ptr %used)
  br label %freeing
done:
  %value = call %Value @keep(ptr %run, ptr %kept, ptr %result)
  ret %Value %value
}

; The first of the run's objects is for results that are used at once.
define internal ptr @scratch(ptr %run) alwaysinline {
  %objects = call ptr @field(ptr %run, i64 8)
  ret ptr %objects
}

define void @give_python_a_turn(ptr %run) {
  %kept = call ptr @scratch(ptr %run)
  call %Value @call1(ptr %run, ptr %kept, ptr $COMPARABLE, double 0.0, ptr null)
  ret void
}

define double @parse(ptr %run, ptr %p) {
  %known = call ptr @PyDict_GetItem(ptr $PARSED, ptr %p)
  %is_new = icmp eq ptr %known, null
  br i1 %is_new, label %slow, label %quick
quick:
  %at = getelementptr i8, ptr %known, i64 $NUMBER
  %number = load double, ptr %at
  ret double %number
slow:
  %kept = call ptr @scratch(ptr %run)
  %value = call %Value @call1(ptr %run, ptr %kept, ptr $COMPARABLE, double 0.0, ptr %p)
  %d = extractvalue %Value %value, 0
  ret double %d
}

; Python's own `bool`.
define i1 @truth(double %d, ptr %p) {
  %is_number = icmp eq ptr %p, null
  br i1 %is_number, label %number, label %object
number:
  %is_some = fcmp une double %d, 0.0
  ret i1 %is_some
object:
  %answer = call i32 @PyObject_IsTrue(ptr %p)
  %is_true = icmp sgt i32 %answer, 0
  ret i1 %is_true
}

define void @count(ptr %run, ptr %ran, i64 %segment) {
  %slot = call ptr @item_slot(ptr %ran, i64 %segment)
  %old = load ptr, ptr %slot
  %before = call i64 @PyLong_AsLongLong(ptr %old)
  %after = add i64 %before, 1
  %new = call ptr @PyLong_FromLongLong(i64 %after)
  call %Value @keep(ptr %run, ptr %slot, ptr %new)
  ret void
}

define internal i1 @is_text(ptr %p) alwaysinline {
  %is_number = icmp eq ptr %p, null
  %object = select i1 %is_number, ptr $NONE, ptr %p
  %is_text = call i1 @is_a(ptr %object, ptr $STR)
  ret i1 %is_text
}

define internal i1 @is_ascii(ptr %p) alwaysinline {
  %is_text = call i1 @is_text(ptr %p)
  %text = select i1 %is_text, ptr %p, ptr $EMPTY
  %at = getelementptr i8, ptr %text, i64 $STATE
  %state = load i8, ptr %at
  %bits = and i8 %state, $ASCII_BITS
  %has_bits = icmp eq i8 %bits, $ASCII_BITS
  %is_ascii = and i1 %is_text, %has_bits
  ret i1 %is_ascii
}

define internal i64 @small_letter(ptr %text, i64 %index) alwaysinline {
  %letters = getelementptr i8, ptr %text, i64 $LETTERS
  %at = getelementptr i8, ptr %letters, i64 %index
  %byte = load i8, ptr %at
  %letter = zext i8 %byte to i64
  %from_a = sub i64 %letter, 65
  %is_capital = icmp ult i64 %from_a, 26
  %small = add i64 %letter, 32
  %found = select i1 %is_capital, i64 %small, i64 %letter
  ret i64 %found
}

define i64 @ascii_order(ptr %a, ptr %b) {
start:
  %a_length = call i64 @length(ptr %a)
  %b_length = call i64 @length(ptr %b)
  %longer = sub i64 %a_length, %b_length
  %a_is_shorter = icmp slt i64 %longer, 0
  %common = select i1 %a_is_shorter, i64 %a_length, i64 %b_length
  br label %loop
loop:
  %at = phi i64 [0, %start], [%next, %letter]
  %is_over = icmp eq i64 %at, %common
  br i1 %is_over, label %prefix, label %letter
letter:
  %first = call i64 @small_letter(ptr %a, i64 %at)
  %second = call i64 @small_letter(ptr %b, i64 %at)
  %apart = sub i64 %first, %second
  %next = add i64 %at, 1
  %is_same = icmp eq i64 %apart, 0
  br i1 %is_same, label %loop, label %differ
differ:
  ret i64 %apart
prefix:
  ret i64 %longer
}

define internal i1 @is_finite(double %d) alwaysinline {
  %nought = fsub double %d, %d
  %is_finite = fcmp ord double %nought, %nought
  ret i1 %is_finite
}

; `a` and `b` are what `comparable` makes of the two values.
define double @compare_texts(ptr %run, ptr %kept, i1 %only_equality, double %a, double %b, double %a_d, ptr %a_p, double %b_d, ptr %b_p) {
  %is_text = fcmp uno double %a, %b
  %a_is_ascii = call i1 @is_ascii(ptr %a_p)
  %b_is_ascii = call i1 @is_ascii(ptr %b_p)
  %are_ascii = and i1 %a_is_ascii, %b_is_ascii
  %is_quick = and i1 %is_text, %are_ascii
  br i1 %is_quick, label %quick, label %mixed
quick:
  %order = call i64 @ascii_order(ptr %a_p, ptr %b_p)
  %sign = sitofp i64 %order to double
  ret double %sign
mixed:
  ; A finite number never spells the same as a text that is no number.
  %a_is_number = icmp eq ptr %a_p, null
  %number_p = select i1 %a_is_number, ptr %a_p, ptr %b_p
  %number = select i1 %a_is_number, double %a, double %b
  %other = select i1 %a_is_number, ptr %b_p, ptr %a_p
  %has_number = icmp eq ptr %number_p, null
  %is_finite = call i1 @is_finite(double %number)
  %has_text = call i1 @is_text(ptr %other)
  %has_both = and i1 %has_number, %has_text
  %is_plain = and i1 %is_finite, %is_text
  %differ = and i1 %has_both, %is_plain
  %is_enough = and i1 %differ, %only_equality
  br i1 %is_enough, label %unequal, label %slow
unequal:
  ret double 1.0
slow:
  %value = call %Value @call2(ptr %run, ptr %kept, ptr $COMPARE, double %a_d, ptr %a_p, double %b_d, ptr %b_p)
  %whole = extractvalue %Value %value, 1
  %found = call double @as_number(double 0.0, ptr %whole)
  ret double %found
}

; For a float, an int or a bool.
define double @as_number(double %d, ptr %p) {
  %is_number = icmp eq ptr %p, null
  br i1 %is_number, label %number, label %object
number:
  ret double %d
object:
  %found = call double @PyFloat_AsDouble(ptr %p)
  ret double %found
}

define %Value @to_text(ptr %run, ptr %kept, double %d, ptr %p) {
  %is_text = call i1 @is_text(ptr %p)
  br i1 %is_text, label %quick, label %slow
quick:
  %same = call %Value @pair(double 0.0, ptr %p)
  ret %Value %same
slow:
  %text = call %Value @call1(ptr %run, ptr %kept, ptr $TO_TEXT, double %d, ptr %p)
  ret %Value %text
}

define %Value @join(ptr %run, ptr %kept, ptr %a, ptr %b) {
  %failed = call i1 @has_failed(ptr %run)
  br i1 %failed, label %slow, label %measure
measure:
  %a_length = call i64 @length(ptr %a)
  %b_length = call i64 @length(ptr %b)
  %total = add i64 %a_length, %b_length
  %is_short = icmp slt i64 %total, 10000
  br i1 %is_short, label %quick, label %slow
quick:
  %joined = call ptr @PyUnicode_Concat(ptr %a, ptr %b)
  %value = call %Value @keep(ptr %run, ptr %kept, ptr %joined)
  ret %Value %value
slow:
  %long = call %Value @call2(ptr %run, ptr %kept, ptr $JOIN, double 0.0, ptr %a, double 0.0, ptr %b)
  ret %Value %long
}

; Of a text or a list.
define double @count_of(ptr %p) {
  %failed = icmp eq ptr %p, null
  %object = select i1 %failed, ptr $EMPTY, ptr %p
  %length = call i64 @length(ptr %object)
  %number = sitofp i64 %length to double
  ret double %number
}

define %Value @letter(ptr %run, ptr %kept, ptr %text, double %d, ptr %p) {
  %position = call double @comparable(ptr %run, double %d, ptr %p)
  %failed = call i1 @has_failed(ptr %run)
  %safe = select i1 %failed, ptr $EMPTY, ptr %text
  %length = call i64 @length(ptr %safe)
  %index = call i64 @index_of(double %position, i64 %length)
  %is_inside = icmp sge i64 %index, 0
  br i1 %is_inside, label %quick, label %slow
quick:
  %end = add i64 %index, 1
  %letter = call ptr @PyUnicode_Substring(ptr %text, i64 %index, i64 %end)
  %value = call %Value @keep(ptr %run, ptr %kept, ptr %letter)
  ret %Value %value
slow:
  %other = call %Value @call2(ptr %run, ptr %kept, ptr $LETTER, double 0.0, ptr %text, double %d, ptr %p)
  ret %Value %other
}

; A word can still name an item.
define %Value @missing_item(ptr %run, ptr %kept, ptr %chance, ptr %list, double %d, ptr %p) {
  %is_number = icmp eq ptr %p, null
  br i1 %is_number, label %quick, label %slow
quick:
  ret %Value { double 0.0, ptr $EMPTY }
slow:
  %other = call %Value @call3(ptr %run, ptr %kept, ptr $ITEM, double 0.0, ptr %chance, double 0.0, ptr %list, double %d, ptr %p)
  ret %Value %other
}

define void @add(ptr %run, ptr %kept, ptr %list, double %d, ptr %p) {
  %length = call i64 @length(ptr %list)
  %has_room = icmp slt i64 %length, $MOST_ITEMS
  br i1 %has_room, label %quick, label %slow
quick:
  %object = call ptr @box(ptr %run, double %d, ptr %p)
  call void @append(ptr %run, ptr %list, ptr %object)
  ret void
slow:
  call %Value @call2(ptr %run, ptr %kept, ptr $ADD, double 0.0, ptr %list, double %d, ptr %p)
  ret void
}

; Takes over the reference to `object`.
define void @append(ptr %run, ptr %list, ptr %object) {
  %status = call i32 @PyList_Append(ptr %list, ptr %object)
  call void @Py_DecRef(ptr %object)
  %failed = icmp ne i32 %status, 0
  br i1 %failed, label %none, label %done
none:
  call void @fail(ptr %run)
  br label %done
done:
  ret void
}

; Quick among numbers and plain texts. Any other item leaves the whole search to Python.
define double @position_of(ptr %run, ptr %kept, ptr %list, double %d, ptr %p) {
start:
  %length = call i64 @length(ptr %list)
  %number = call double @comparable(ptr %run, double %d, ptr %p)
  %is_float = icmp eq ptr %p, null
  %is_ascii = call i1 @is_ascii(ptr %p)
  %is_plain = or i1 %is_float, %is_ascii
  %is_finite = call i1 @is_finite(double %number)
  %by_number = and i1 %is_plain, %is_finite
  %is_no_number = fcmp uno double %number, %number
  %by_text = and i1 %is_ascii, %is_no_number
  %is_quick = or i1 %by_number, %by_text
  br i1 %is_quick, label %loop, label %slow
loop:
  %at = phi i64 [0, %start], [%next, %as_number], [%next, %as_text], [%next, %float_item]
  %next = add i64 %at, 1
  %is_over = icmp eq i64 %at, %length
  br i1 %is_over, label %missing, label %look
look:
  %slot = call ptr @item_slot(ptr %list, i64 %at)
  %item = call %Value @read(ptr %slot)
  %item_d = extractvalue %Value %item, 0
  %item_p = extractvalue %Value %item, 1
  br i1 %by_number, label %as_number, label %sort
as_number:
  %other = call double @comparable(ptr %run, double %item_d, ptr %item_p)
  %is_equal = fcmp oeq double %other, %number
  br i1 %is_equal, label %found, label %loop
sort:
  %item_is_float = icmp eq ptr %item_p, null
  br i1 %item_is_float, label %float_item, label %object_item
float_item:
  %is_a_number = fcmp ord double %item_d, %item_d
  br i1 %is_a_number, label %loop, label %slow
object_item:
  %item_is_ascii = call i1 @is_ascii(ptr %item_p)
  br i1 %item_is_ascii, label %as_text, label %slow
as_text:
  %order = call i64 @ascii_order(ptr %item_p, ptr %p)
  %is_same = icmp eq i64 %order, 0
  br i1 %is_same, label %found, label %loop
found:
  %position = sitofp i64 %next to double
  ret double %position
missing:
  ret double 0.0
slow:
  %value = call %Value @call2(ptr %run, ptr %kept, ptr $POSITION_OF, double 0.0, ptr %list, double %d, ptr %p)
  %result = extractvalue %Value %value, 0
  ret double %result
}

define double @modulo(ptr %run, ptr %kept, double %a, double %b) {
  %a_is_usable = fcmp oge double %a, 1.0
  %a_is_small = fcmp olt double %a, 9.0e15
  %b_is_usable = fcmp oge double %b, 1.0
  %b_is_small = fcmp olt double %b, 9.0e15
  %b_floor = call double @llvm.floor.f64(double %b)
  %b_is_whole = fcmp oeq double %b, %b_floor
  %a_fits = and i1 %a_is_usable, %a_is_small
  %b_fits = and i1 %b_is_usable, %b_is_small
  %both_fit = and i1 %a_fits, %b_fits
  %is_quick = and i1 %both_fit, %b_is_whole
  br i1 %is_quick, label %quick, label %slow
quick:
  ; Each step is exact, as the remainder itself is.
  %whole = fptosi double %a to i64
  %divisor = fptosi double %b to i64
  %whole_rest = urem i64 %whole, %divisor
  %whole_number = sitofp i64 %whole to double
  %fraction = fsub double %a, %whole_number
  %rest_number = sitofp i64 %whole_rest to double
  %rest = fadd double %rest_number, %fraction
  ret double %rest
slow:
  %value = call %Value @call2(ptr %run, ptr %kept, ptr $MODULO, double %a, ptr null, double %b, ptr null)
  %result = extractvalue %Value %value, 0
  ret double %result
}

; Steps in Python read and spend the thread's own fuel.
define void @save_fuel(ptr %run) {
  %failed = call i1 @has_failed(ptr %run)
  br i1 %failed, label %done, label %save
save:
  %fuel = load i64, ptr %run
  %number = call ptr @PyLong_FromLongLong(i64 %fuel)
  %thread = call ptr @field(ptr %run, i64 32)
  %slot = getelementptr i8, ptr %thread, i64 $FUEL
  call %Value @keep(ptr %run, ptr %slot, ptr %number)
  br label %done
done:
  ret void
}

define void @load_fuel(ptr %run) {
  %thread = call ptr @field(ptr %run, i64 32)
  %number = call ptr @field(ptr %thread, i64 $FUEL)
  %fuel = call i64 @PyLong_AsLongLong(ptr %number)
  store i64 %fuel, ptr %run
  ret void
}

; Starts the list that goes back to Python, with what the thread is to yield.
define void @wait_for(ptr %run, ptr %signal) {
  %failed = call i1 @has_failed(ptr %run)
  br i1 %failed, label %done, label %make
make:
  %list = call ptr @PyList_New(i64 0)
  %at = getelementptr %Run, ptr %run, i32 0, i32 6
  store ptr %list, ptr %at
  %is_missing = icmp eq ptr %list, null
  br i1 %is_missing, label %none, label %some
none:
  call void @fail(ptr %run)
  br label %done
some:
  call void @Py_IncRef(ptr %signal)
  call void @append(ptr %run, ptr %list, ptr %signal)
  br label %done
done:
  ret void
}

; Takes what `begin` gave. Returns whether to suspend.
define i1 @after_steps(ptr %run, ptr %rest) {
  %failed = call i1 @has_failed(ptr %run)
  br i1 %failed, label %stop, label %look
look:
  call void @load_fuel(ptr %run)
  %is_over = icmp eq ptr %rest, $NONE
  br i1 %is_over, label %go_on, label %wait
go_on:
  ret i1 false
wait:
  call void @wait_for(ptr %run, ptr %rest)
  br label %stop
stop:
  ret i1 true
}

define void @release_all(ptr %frame, i64 %count) {
start:
  br label %loop
loop:
  %at = phi i64 [0, %start], [%next, %one]
  %is_over = icmp eq i64 %at, %count
  br i1 %is_over, label %done, label %one
one:
  %local = getelementptr %Value, ptr %frame, i64 %at
  call void @release(ptr %local)
  %next = add i64 %at, 1
  br label %loop
done:
  ret void
}

define i1 @invoke_python(ptr %run, ptr %frame, i64 %count, ptr %function) {
  %kept = call ptr @scratch(ptr %run)
  call void @save_fuel(ptr %run)
  %target = call ptr @field(ptr %run, i64 24)
  %thread = call ptr @field(ptr %run, i64 32)
  ; The caller leaves two places before the arguments.
  %first = getelementptr %Value, ptr %frame, i64 -2
  %second = getelementptr %Value, ptr %frame, i64 -1
  %as_target = call %Value @pair(double 0.0, ptr %target)
  %as_thread = call %Value @pair(double 0.0, ptr %thread)
  store %Value %as_target, ptr %first
  store %Value %as_thread, ptr %second
  %total = add i64 %count, 2
  %value = call %Value @call_with(ptr %run, ptr %kept, ptr %function, ptr %first, i64 %total)
  call void @release_all(ptr %frame, i64 %count)
  %rest = extractvalue %Value %value, 1
  %stops = call i1 @after_steps(ptr %run, ptr %rest)
  ret i1 %stops
}

; Adds the frame to the list as a tuple, which `enter` can take up again.
define void @suspend(ptr %run, ptr %frame, i64 %count, double %unit, double %site) {
  %kept = call ptr @scratch(ptr %run)
  %first = getelementptr %Value, ptr %frame, i64 -2
  %second = getelementptr %Value, ptr %frame, i64 -1
  %as_unit = call %Value @pair(double %unit, ptr null)
  %as_site = call %Value @pair(double %site, ptr null)
  store %Value %as_unit, ptr %first
  store %Value %as_site, ptr %second
  %total = add i64 %count, 2
  %value = call %Value @call_with(ptr %run, ptr %kept, ptr $PACK, ptr %first, i64 %total)
  call void @release_all(ptr %frame, i64 %count)
  %failed = call i1 @has_failed(ptr %run)
  br i1 %failed, label %done, label %note
note:
  %packed = extractvalue %Value %value, 1
  %list = call ptr @field(ptr %run, i64 48)
  call void @Py_IncRef(ptr %packed)
  call void @append(ptr %run, ptr %list, ptr %packed)
  br label %done
done:
  ret void
}

; A method of the run's objects: `enter(target, thread, unit, site, *locals)`. Gives None once the
; block has ended. Otherwise it gives the signal to yield, and then the frames from the innermost.
define ptr @enter(ptr %list, ptr %given, i64 %count) {
start:
  %run = alloca %Run
  %stack = alloca %Value, i64 $STACK
  %frame = getelementptr %Value, ptr %stack, i64 2
  %end = getelementptr %Value, ptr %stack, i64 $STACK
  %objects = call ptr @field(ptr %list, i64 $ITEMS)
  %address = call ptr @field(ptr %objects, i64 8)
  %compiled = call ptr @PyLong_AsVoidPtr(ptr %address)
  %namespace = call ptr @field(ptr %objects, i64 16)
  %stamp = call ptr @PyDict_GetItem(ptr %namespace, ptr $STAMP)
  %target = call ptr @field(ptr %given, i64 0)
  %thread = call ptr @field(ptr %given, i64 8)
  %with_objects = insertvalue %Run zeroinitializer, ptr %objects, 1
  %with_compiled = insertvalue %Run %with_objects, ptr %compiled, 2
  %with_target = insertvalue %Run %with_compiled, ptr %target, 3
  %with_thread = insertvalue %Run %with_target, ptr %thread, 4
  %with_end = insertvalue %Run %with_thread, ptr %end, 5
  %whole = insertvalue %Run %with_end, ptr %stamp, 7
  store %Run %whole, ptr %run
  call void @load_fuel(ptr %run)
  br label %loop
loop:
  %at = phi i64 [2, %start], [%next, %copy]
  %is_over = icmp eq i64 %at, %count
  br i1 %is_over, label %call, label %copy
copy:
  %slot = getelementptr ptr, ptr %given, i64 %at
  %value = call %Value @read(ptr %slot)
  %d = extractvalue %Value %value, 0
  %p = extractvalue %Value %value, 1
  %index = sub i64 %at, 2
  %local = getelementptr %Value, ptr %stack, i64 %index
  call void @pass(ptr %local, double %d, ptr %p)
  %next = add i64 %at, 1
  br label %loop
call:
  %unit_number = load double, ptr %stack
  %second = getelementptr %Value, ptr %stack, i64 1
  %site_number = load double, ptr %second
  %unit = fptosi double %unit_number to i64
  %site = fptosi double %site_number to i64
  %function_slot = getelementptr ptr, ptr %compiled, i64 %unit
  %function = load ptr, ptr %function_slot
  %stops = call i1 %function(ptr %run, ptr %frame, i64 %site)
  call void @save_fuel(ptr %run)
  %suspended = call ptr @field(ptr %run, i64 48)
  %failed = call i1 @has_failed(ptr %run)
  br i1 %failed, label %raise, label %answer
raise:
  call void @Py_DecRef(ptr %suspended)
  ret ptr null
answer:
  br i1 %stops, label %waits, label %ended
waits:
  ret ptr %suspended
ended:
  call void @Py_IncRef(ptr $NONE)
  ret ptr $NONE
}
