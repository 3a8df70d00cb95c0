
(* The rules of the proofs. No statement depends on them. *)
Section Rules.
Local Open Scope R_scope.
Lemma same {s x} y : x = y -> has s y -> has s x.
Proof. now intros ->. Qed.
Lemma both_ways x : has Nonnegative x -> has Nonnegative (- x) -> has Zero x.
Proof. cbn; lra. Qed.
Lemma use_equation {s x f} m : has Zero f -> has s (x - m * f) -> has s x.
Proof. intros ->. apply same. ring. Qed.
Lemma use_fact {s t x f} m : has t f -> has Nonnegative m -> s <> Zero -> has s (x - m * f) -> has s x.
Proof. destruct s, t; cbn; try easy; nra. Qed.
Lemma use_strict {s x f} m :
  has Positive f -> has Positive m -> s <> Zero -> has Nonnegative (x - m * f) -> has s x.
Proof. destruct s; cbn; try easy; nra. Qed.
Lemma square x : has Nonnegative (x * x).
Proof. cbn; nra. Qed.
Lemma scale {s x f} : has Positive f -> has s (x * f) -> has s x.
Proof. destruct s; cbn; nra. Qed.
Lemma ends {s x} u a b : 0 <= u -> 0 <= 1 - u -> x = (1 - u) * a + u * b -> has s a -> has s b -> has s x.
Proof. intros ? ? ->. destruct s, (Rle_dec a b); cbn; nra. Qed.
Lemma over {s a b} : 0 < b -> has s a -> has s (a / b).
Proof. intros B%Rinv_0_lt_compat. unfold Rdiv. destruct s; cbn; nra. Qed.
Definition is_max a l := fold_right (fun b rest => a = b \/ rest) False l /\ all (fun b => has Nonnegative (a - b)) l.
Lemma max_exists b l : exists a, is_max a (b :: l).
Proof.
  revert b. induction l as [|c l IH]; intro b; [exists b; cbn; unfold is_max; cbn; lra |].
  destruct (IH (Rmax b c)) as (a & E & L & F). exists a. revert E L. unfold is_max. cbn.
  apply Rmax_case_strong; intuition lra.
Qed.
Lemma inverse_exists {x} : has Positive x -> exists a, has Zero (a * x - 1) /\ has Positive a.
Proof. cbn. exists (/ x). split; [field; lra | now apply Rinv_0_lt_compat]. Qed.
Lemma inverse_is {x y z} : has Zero z -> x * y - 1 = z -> / x = y.
Proof. intros -> E. assert (x <> 0) by nra. apply (Rmult_eq_reg_l x); [rewrite Rinv_r |]; lra. Qed.
Lemma first_larger x y : has Nonnegative (x - y) -> Rmax x y = x.
Proof. cbn. apply Rmax_case_strong; lra. Qed.
Lemma second_larger x y : has Nonnegative (y - x) -> Rmax x y = y.
Proof. cbn. apply Rmax_case_strong; lra. Qed.
(* Nearly all the time of `field` goes to reading its goal, so `by_algebra` reads by abstraction. *)
Inductive unknowns (l : list R) : Prop := Unknowns.
Definition value := FEeval 0 1 Rplus Rmult Rminus Ropp Rdiv Rinv IZR N.to_nat pow.
Definition normal := Fnorm 0%Z 1%Z Z.add Z.mul Z.sub Z.opp Zeq_bool.
Definition expanded := Ring_polynom.norm_subst 0%Z 1%Z Z.add Z.mul Z.sub Z.opp Zeq_bool Z.quotrem 0 [].
Lemma by_field l e :
  Ring_polynom.Peq Zeq_bool (expanded (Ring_polynom.PEmul (num (normal e)) (denum (normal FEO))))
    (expanded (Ring_polynom.PEmul (num (normal FEO)) (denum (normal e)))) = true ->
  PCond 0 1 Rplus Rmult Rminus Ropp eq IZR N.to_nat pow l (condition (normal e) ++ []) -> value l e = 0.
Proof. intros E C. exact (RField_field_lemma1 0 l [] e FEO I [] eq_refl _ eq_refl _ eq_refl E C). Qed.
End Rules.
Ltac flatten := cbv -[Rplus Rminus Rmult Rdiv Ropp Rinv pow IZR Rmax Rle Rlt].
Ltac known := lazymatch goal with |- ?r _ ?x => lazymatch goal with H : r _ x |- _ => exact H end end.
Ltac also x := lazymatch goal with H : unknowns ?l |- _ => clear H; pose proof (Unknowns (x :: l)) end.
Ltac by_algebra := lazymatch goal with _ : unknowns ?l |- _ =>
  let at_ := fresh in
  let rec mark l i := lazymatch l with
    | ?x :: ?l => change x with (at_ i); let j := eval cbv in (Pos.succ i) in mark l j | _ => idtac end in
  pose (at_ := fun i => BinList.nth 0%R i l); apply Rminus_diag_uniq; mark l 1%positive;
  lazymatch goal with |- ?x = _ =>
    lazymatch eval pattern R, Rplus, Rminus, Rmult, Rdiv, Ropp, Rinv, pow, IZR, at_ in x with
    (fun T : Set => ?f) _ _ _ _ _ _ _ _ _ _ =>
      let e := constr:((fun T : Type => f) (FExpr Z) (@FEadd Z) (@FEsub Z) (@FEmul Z) (@FEdiv Z)
        (@FEopp Z) (@FEinv Z) (fun e n => FEpow e (N.of_nat n)) (@FEc Z) (FEX Z)) in
      change_no_check (value l e = 0%R); apply by_field end end;
  [vm_cast_no_check (eq_refl true) |
   apply RField_lemma5; intros ? E; vm_compute; rewrite E; flatten] end.
Ltac algebra := flatten;
  repeat match goal with E : ?a = _ |- _ => is_var a; rewrite E; flatten end;
  by_algebra; repeat match goal with |- _ /\ _ => split end;
  first [exact Logic.I | refine (Rgt_not_eq _ _ _); unfold Rgt; known | lra].
Ltac positive := lazymatch goal with
  | |- Rlt _ (Rmult _ _) => first [known | apply Rmult_lt_0_compat; positive]
  | |- Rlt _ (pow _ _) => first [known | apply pow_lt; positive]
  | |- Rlt _ _ => first [known | clear; lra]
  | |- Rle _ (Rplus _ _) => apply Rplus_le_le_0_compat; positive
  | |- Rle _ (Rmult _ _) => apply Rmult_le_pos; positive
  | |- Rle _ (pow _ _) => apply pow_le; positive
  | |- Rle _ (IZR _) => apply IZR_le; discriminate
  | |- Rle _ (Rdiv _ _) => apply Rle_mult_inv_pos; [apply IZR_le; discriminate | now apply IZR_lt]
  | _ => known end.
Ltac evident x := apply (same x); [algebra | apply over; [| unfold has]; positive].
Ltac maxima := clear; cbv [is_max all fold_right has]; apply Rmax_case_strong; lra.
Ltac check := flatten; repeat match goal with |- _ /\ _ => split end;
  lazymatch goal with |- @eq R _ _ => algebra | _ => constructor end.
