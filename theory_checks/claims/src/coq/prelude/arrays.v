
(* Arrays. A number spreads over an array, and a vector over the rows of a table. *)
Inductive array := Number (x : number) | Array (rows : list array).
Definition whole z := Number (of_Z z).
Coercion whole : Z >-> array.
Definition vector (l : list number) := Array (map Number l).
Definition matrix (l : list (list number)) := Array (map vector l).
Definition rows a := match a with Array l => l | _ => [] end.
Definition row i a := nth i (rows a) a.
Definition each_row f a := Array (map f (rows a)).
Definition tabulate a f := Array (map f (seq 0 (length (rows a)))).
Fixpoint entries a := match a with Number _ => [a] | Array l => flat_map entries l end.
Fixpoint each f a := match a with Number x => Number (f x) | Array l => Array (map (each f) l) end.
Definition zip (f : array -> array -> array) :=
  fix zip l m := match l, m with a :: l, b :: m => f a b :: zip l m | _, _ => [] end.
Fixpoint both f a b := match a, b with
  | Number x, _ => each (f x) b
  | _, Number y => each (fun x => f x y) a
  | Array l, Array m => Array (zip (both f) l m) end.
Fixpoint product a b := match a with
  | Array ((Array _ :: _) as l) => Array (map (fun x => product x b) l)
  | _ => fold_left (both plus) (rows (both times a b)) (whole 0) end.
Definition all {A} (holds : A -> Prop) := fold_right (fun x rest => holds x /\ rest) True.
Definition every s a := all (fun x => match x with Number x => has s x | _ => False end) (entries a).
Fixpoint sized (size : list nat) a := match size, a with
  | [], Number _ => True
  | n :: size, Array l => length l = n /\ all (sized size) l
  | _, _ => False end.

Declare Scope array_scope.
Delimit Scope array_scope with array.
Notation "- a" := (each opposite a) : array_scope.
Notation "a + b" := (both plus a b) : array_scope.
Notation "a - b" := (both plus a (each opposite b)) : array_scope.
Notation "a * b" := (both times a b) : array_scope.
Notation "a / b" := (both times a (each inverse b)) : array_scope.
Notation "a @ b" := (product a b) (at level 40, left associativity) : array_scope.
Notation "a <= b" := (every Nonnegative (b - a)%array) : array_scope.
Notation "a < b" := (every Positive (b - a)%array) : array_scope.
Notation "a == b" := (every Zero (b - a)%array) (at level 70, no associativity) : array_scope.
Notation "'there_is' x 'of_size' size 'with' equations , rest" :=
  (exists x, sized size%nat x /\ equations /\ rest) (at level 200, x name, size at level 0).
Open Scope Z_scope.
Open Scope array_scope.

Definition combined f l := fold_left (both f) (tl l) (hd (whole 0) l).
Definition sum a := combined plus (entries a).
Definition max a := combined larger (entries a).
Definition min a := - max (- a).
Definition span a := max a + max (- a).
Definition abs := each (fun x => larger x (opposite x)).
Definition maximum := both larger.
Definition row_sum := each_row (fun a => combined plus (rows a)).
Definition row_max := each_row max.
Definition transpose a := tabulate (row 0 a) (fun j => each_row (row j) a).
Definition diagonal a := tabulate a (fun i => row i (row i a)).
Definition diag a := tabulate a (fun i => tabulate a (fun j => if Nat.eqb i j then row i a else 0)).
Definition identity n := diag (Array (repeat (whole 1) n)).
Fixpoint pairs (seen l : list array) :=
  match l with a :: l => map (fun b => a - b) seen ++ pairs (seen ++ [a]) l | [] => [] end.
Definition tau a :=
  fold_left maximum (map (fun x => fold_left (both plus) (rows (abs x)) 0) (pairs [] (rows a))) 0 / 2.
Fixpoint raise result a n := match n with
  | xH => result * a | xO n => raise result (a * a) n | xI n => raise (result * a) (a * a) n end.
Definition power a n := match n with
  | Z0 => each (fun _ => of_Z 1) a | Zpos n => raise 1 a n | Zneg n => raise 1 (each inverse a) n end.
Definition iterate n (f : array -> array) a := Z.iter n f a.
(* An array by choice lists the actions of each state in turn. `counts` says how many each has. *)
Fixpoint groups counts (l : list array) :=
  match counts with n :: counts => Array (firstn n l) :: groups counts (skipn n l) | [] => [] end.
Definition grouped counts a := Array (groups counts (rows a)).
Definition repeated counts a := Array (flat_map (fun p => repeat (fst p) (snd p)) (combine (rows a) counts)).
