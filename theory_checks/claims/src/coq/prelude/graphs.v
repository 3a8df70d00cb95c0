
(* A comparison inside a formula is 0 or 1. *)
Definition less := both (fun x y => if Qle_bool y x then 0 else 1)%Q.
Definition equal := both (fun x y => if Qeq_bool x y then 1 else 0)%Q.
Definition choose test a b := (1 - equal test 0) * a + equal test 0 * b.
Definition floor := each (fun x => of_Z (Qfloor x)).
Definition is_first (holds : Z -> Prop) (t : Z) := holds t /\ (t = 0 \/ ~ holds (Z.pred t)).
(* Where a power of A, beyond the square of its size, is positive. *)
Definition far A :=
  iterate (Z.double (Z.log2_up (Z.of_nat (length (rows A))))) (fun A => less 0 (A @ A)) (less 0 A).
Definition reaches P := far (identity (length (rows P)) + P).
Definition recurrent_states P := 1 - row_max (less (transpose (reaches P)) (reaches P)).
Definition class_count P := sum (recurrent_states P / row_sum (reaches P)).
Definition unichain P := class_count P == 1.
Definition irreducible P := reaches P == 1.
Definition aperiodic P := recurrent_states P <= diagonal (far P) * less 0 (diagonal (far P @ P)).
Fixpoint selections (l : list array) := match l with
  | a :: l => flat_map (fun x => map (cons x) (selections l)) (rows a) | [] => [[]] end.
Definition every_policy (holds : array -> Prop) moves := all holds (map Array (selections (rows moves))).

Ltac check := vm_compute; repeat split; intuition discriminate.
