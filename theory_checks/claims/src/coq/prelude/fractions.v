Require Import QArith Qminmax Qround List.
Import ListNotations.
Notation number := Q (only parsing).
Definition plus x y := Qred (x + y).
Definition times x y := Qred (x * y).
Notation opposite := Qopp. Notation inverse := Qinv. Notation larger := Qmax.
Notation of_Z := inject_Z.
Inductive sign := Nonnegative | Positive | Zero.
Definition has s x := match s with Nonnegative => 0 <= x | Positive => 0 < x | Zero => x == 0 end.
