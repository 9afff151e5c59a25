; What each compiled block has a copy of. Names after a dollar sign are filled in by machine.py.
;
; A value is a number and a pointer. A null pointer means the number. Any other is a Python object
; that is not a float. Locals own their objects; all other values are borrowed.

%Value = type { double, ptr }
; The warp fuel, the run's objects, its compiled blocks, the target, the thread, the end of the
; stack, the frames that have been suspended, the stamp, and whether Python has raised.
%Run = type { i64, ptr, ptr, ptr, ptr, ptr, ptr, ptr, i64 }

declare double @llvm.floor.f64(double)
declare double @llvm.ceil.f64(double)
declare double @llvm.fabs.f64(double)
declare double @llvm.sqrt.f64(double)
declare double @llvm.copysign.f64(double, double)
; For a branch that is seldom taken.
!0 = !{!"branch_weights", i32 1, i32 2000}

declare void @Py_IncRef(ptr)
declare void @Py_DecRef(ptr)

define internal ptr @field(ptr %object, i64 %offset) alwaysinline {
  %at = getelementptr i8, ptr %object, i64 %offset
  %found = load ptr, ptr %at
  ret ptr %found
}

define internal i1 @is_a(ptr %object, ptr %type) alwaysinline {
  %own = call ptr @field(ptr %object, i64 $TYPE)
  %same = icmp eq ptr %own, %type
  ret i1 %same
}

define internal i64 @length(ptr %object) alwaysinline {
  %at = getelementptr i8, ptr %object, i64 $LENGTH
  %found = load i64, ptr %at
  ret i64 %found
}

define internal ptr @item_slot(ptr %list, i64 %index) alwaysinline {
  %items = call ptr @field(ptr %list, i64 $ITEMS)
  %slot = getelementptr ptr, ptr %items, i64 %index
  ret ptr %slot
}

define internal %Value @pair(double %d, ptr %p) alwaysinline {
  %half = insertvalue %Value poison, double %d, 0
  %whole = insertvalue %Value %half, ptr %p, 1
  ret %Value %whole
}

define internal %Value @read(ptr %slot) alwaysinline {
  %object = load ptr, ptr %slot
  %is_number = call i1 @is_a(ptr %object, ptr $FLOAT)
  br i1 %is_number, label %number, label %other
number:
  %at = getelementptr i8, ptr %object, i64 $NUMBER
  %d = load double, ptr %at
  %unboxed = call %Value @pair(double %d, ptr null)
  ret %Value %unboxed
other:
  %value = call %Value @pair(double 0.0, ptr %object)
  ret %Value %value
}

; A float that nothing else holds is changed in place.
define internal void @write(ptr %run, ptr %slot, double %d, ptr %p) alwaysinline {
  %old = load ptr, ptr %slot
  %holders = load i64, ptr %old
  %is_alone = icmp eq i64 %holders, 1
  %was_number = call i1 @is_a(ptr %old, ptr $FLOAT)
  %is_number = icmp eq ptr %p, null
  %is_free = and i1 %is_alone, %was_number
  %is_quick = and i1 %is_free, %is_number
  br i1 %is_quick, label %quick, label %slow
quick:
  %at = getelementptr i8, ptr %old, i64 $NUMBER
  store double %d, ptr %at
  ret void
slow:
  call void @replace_object(ptr %run, ptr %slot, double %d, ptr %p)
  ret void
}

define internal void @hold(ptr %p) alwaysinline {
  %is_number = icmp eq ptr %p, null
  br i1 %is_number, label %done, label %object
object:
  call void @Py_IncRef(ptr %p)
  br label %done
done:
  ret void
}

define internal void @release(ptr %local) alwaysinline {
  %p = call ptr @field(ptr %local, i64 8)
  %is_number = icmp eq ptr %p, null
  br i1 %is_number, label %done, label %object
object:
  call void @Py_DecRef(ptr %p)
  br label %done
done:
  ret void
}

define internal void @pass(ptr %local, double %d, ptr %p) alwaysinline {
  call void @hold(ptr %p)
  %value = call %Value @pair(double %d, ptr %p)
  store %Value %value, ptr %local
  ret void
}

define internal void @set_local(ptr %local, double %d, ptr %p) alwaysinline {
  call void @hold(ptr %p)
  call void @release(ptr %local)
  %value = call %Value @pair(double %d, ptr %p)
  store %Value %value, ptr %local
  ret void
}

define internal double @comparable(ptr %run, double %d, ptr %p) alwaysinline {
  %is_number = icmp eq ptr %p, null
  br i1 %is_number, label %quick, label %slow
quick:
  ret double %d
slow:
  %parsed = call double @parse(ptr %run, ptr %p)
  ret double %parsed
}

define internal double @without_nan(double %d) alwaysinline {
  %is_nan = fcmp uno double %d, %d
  br i1 %is_nan, label %nan, label %number, !prof !0
nan:
  ret double 0.0
number:
  ret double %d
}

define internal double @js_round(double %d) alwaysinline {
  %below = call double @llvm.floor.f64(double %d)
  %rest = fsub double %d, %below
  %goes_up = fcmp oge double %rest, 0.5
  %above = fadd double %below, 1.0
  %signed = call double @llvm.copysign.f64(double %above, double %d)
  %whole = select i1 %goes_up, double %signed, double %below
  ret double %whole
}

; Counts from 0. Any position that is not a number within `length` gives -1.
define internal i64 @index_of(double %position, i64 %length) alwaysinline {
  %from_one = fcmp oge double %position, 1.0
  %is_small = fcmp olt double %position, 1.0e9
  %is_usable = and i1 %from_one, %is_small
  %safe = select i1 %is_usable, double %position, double 0.0
  %place = fptosi double %safe to i64
  %is_inside = icmp sle i64 %place, %length
  %index = sub i64 %place, 1
  %found = select i1 %is_inside, i64 %index, i64 -1
  ret i64 %found
}

define internal %Value @item(ptr %run, ptr %kept, ptr %chance, ptr %list, double %position, double %d, ptr %p) alwaysinline {
  %length = call i64 @length(ptr %list)
  %index = call i64 @index_of(double %position, i64 %length)
  %is_inside = icmp sge i64 %index, 0
  br i1 %is_inside, label %quick, label %slow
quick:
  %slot = call ptr @item_slot(ptr %list, i64 %index)
  %found = call %Value @read(ptr %slot)
  ret %Value %found
slow:
  %other = call %Value @missing_item(ptr %run, ptr %kept, ptr %chance, ptr %list, double %d, ptr %p)
  ret %Value %other
}

define internal void @replace(ptr %run, ptr %kept, ptr %chance, ptr %list, double %position, double %d, ptr %p, double %new_d, ptr %new_p) alwaysinline {
  %length = call i64 @length(ptr %list)
  %index = call i64 @index_of(double %position, i64 %length)
  %is_inside = icmp sge i64 %index, 0
  br i1 %is_inside, label %quick, label %slow
quick:
  %slot = call ptr @item_slot(ptr %list, i64 %index)
  call void @write(ptr %run, ptr %slot, double %new_d, ptr %new_p)
  ret void
slow:
  call %Value @call4(ptr %run, ptr %kept, ptr $REPLACE, double 0.0, ptr %chance, double 0.0, ptr %list, double %d, ptr %p, double %new_d, ptr %new_p)
  ret void
}

; Has the sign of `compare`. With `only_equality`, any number but 0 will do for two that differ.
define internal double @compare(ptr %run, ptr %kept, i1 %only_equality, double %a, double %a_d, ptr %a_p, double %b, double %b_d, ptr %b_p) alwaysinline {
  %apart = fsub double %a, %b
  %is_told = fcmp ord double %apart, %apart
  br i1 %is_told, label %quick, label %slow
quick:
  ret double %apart
slow:
  %order = call double @compare_texts(ptr %run, ptr %kept, i1 %only_equality, double %a, double %b, double %a_d, ptr %a_p, double %b_d, ptr %b_p)
  ret double %order
}

define internal void @mark(ptr %run, ptr %ran, i64 %segment, ptr %stamp) alwaysinline {
  %slot = call ptr @item_slot(ptr %ran, i64 %segment)
  %old = load ptr, ptr %slot
  %is_marked = icmp eq ptr %old, %stamp
  br i1 %is_marked, label %done, label %slow
slow:
  call void @replace_object(ptr %run, ptr %slot, double 0.0, ptr %stamp)
  br label %done
done:
  ret void
}

; Now and then Python gets a turn, to notice Ctrl-C and the limits.
define internal void @burn(ptr %run) alwaysinline {
  %fuel = load i64, ptr %run
  %left = sub i64 %fuel, 1
  store i64 %left, ptr %run
  %low = and i64 %left, 65535
  %is_due = icmp eq i64 %low, 65535
  br i1 %is_due, label %turn, label %done
turn:
  call void @give_python_a_turn(ptr %run)
  br label %done
done:
  ret void
}

define internal i1 @has_failed(ptr %run) alwaysinline {
  %at = getelementptr %Run, ptr %run, i32 0, i32 8
  %flag = load i64, ptr %at
  %failed = icmp ne i64 %flag, 0
  ret i1 %failed
}

; Returns whether the caller must suspend too.
define internal i1 @invoke(ptr %run, ptr %compiled, i64 %unit, ptr %frame, i64 %count, ptr %in_python) alwaysinline {
  %slot = getelementptr ptr, ptr %compiled, i64 %unit
  %function = load ptr, ptr %slot
  %is_missing = icmp eq ptr %function, null
  br i1 %is_missing, label %slow, label %quick
quick:
  %stops = call i1 %function(ptr %run, ptr %frame, i64 0)
  ret i1 %stops
slow:
  %waits = call i1 @invoke_python(ptr %run, ptr %frame, i64 %count, ptr %in_python)
  ret i1 %waits
}
