Require Import Reals Lra List.
Import ListNotations.
Open Scope R_scope.
Notation number := R (only parsing).
Notation plus := Rplus. Notation times := Rmult.
Notation opposite := Ropp. Notation inverse := Rinv. Notation larger := Rmax.
Notation of_Z := IZR.
Inductive sign := Nonnegative | Positive | Zero.
Definition has s x := match s with Nonnegative => 0 <= x | Positive => 0 < x | Zero => x = 0 end.
