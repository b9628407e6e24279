(** Intervals that are proved to hold a real number.

    They are the Interval library's, on plain integers. Its default, and so its [interval] tactic,
    would bring in axioms about machine integers and floats. *)
From Interval Require Import Specific_ops Specific_stdz Float_full Interval.Interval Xreal.
From AKMW Require Export Area.
Module Floats := SpecificFloat StdZRadix2.
Module I := FloatIntervalFull Floats.
Module J := IntervalExt I.

Definition encloses (i : I.type) x := contains (I.convert i) (Xreal x).
Definition of_Q bits q :=
  if (Qden q =? 1)%positive then I.fromZ bits (Qnum q)
  else I.div bits (I.fromZ bits (Qnum q)) (I.fromZ bits (Zpos (Qden q))).

Lemma encloses_Q bits q : encloses (of_Q bits q) (Q2R q).
Proof.
  destruct q as [p q]. unfold of_Q. cbn [Qnum Qden]. destruct (Pos.eqb_spec q 1) as [->|].
  - rewrite Q2R_Z. apply I.fromZ_correct.
  - apply J.div_correct; apply I.fromZ_correct.
Qed.

Lemma encloses_square bits i x : encloses i x -> encloses (I.mul bits i i) (x^2).
Proof. intros H. replace (x^2) with (x * x) by ring. now apply J.mul_correct. Qed.

Lemma encloses_anything x : encloses I.nai x.
Proof. unfold encloses. now rewrite I.nai_correct. Qed.

(** Proves [encloses i x] by following the formula for x. It builds i if that is not yet known. *)
Ltac enclose bits :=
  lazymatch goal with |- encloses _ ?x => first [ eassumption |
    lazymatch x with
    | Q2R _ => apply (encloses_Q bits)
    | IZR _ => apply (I.fromZ_correct bits)
    | _ ^ 2 => apply (encloses_square bits); enclose bits
    | ?op ?u ?v =>
        let lemma := lazymatch op with
          | Rplus => J.add_correct | Rminus => J.sub_correct | Rmult => J.mul_correct
          | Rdiv => J.div_correct end in
        refine (lemma bits _ _ u v (_ : encloses _ u) (_ : encloses _ v)); enclose bits
    | ?op ?u =>
        let lemma := lazymatch op with
          | Ropp => J.neg_correct | Rabs => J.abs_correct | Rinv => constr:(J.inv_correct bits)
          | exp => constr:(J.exp_correct bits) | ln => constr:(J.ln_correct bits)
          | atan => constr:(J.atan_correct bits) | cos => constr:(J.cos_correct bits) end in
        refine (lemma _ u (_ : encloses _ u)); enclose bits
    end ]
  end.

(** How every number in i compares with every number in j, if that is certain. *)
Definition order bits i j :=
  match I.sign_strict (I.sub bits i j)
    with Xlt => Some Lt | Xeq => Some Eq | Xgt => Some Gt | Xund => None end.

Lemma order_correct bits i j x y : encloses i x -> encloses j y ->
  match order bits i j with Some Lt => x < y | Some Eq => x = y | Some Gt => y < x | None => True end.
Proof.
  intros Hx Hy. pose proof (J.sub_correct bits _ _ _ _ Hx Hy) as Hgap.
  pose proof (I.sign_strict_correct (I.sub bits i j)) as Hsign. unfold order.
  destruct I.sign_strict; try specialize (Hsign _ Hgap); simpl in Hsign; try lra; try easy.
  injection Hsign. lra.
Qed.

Lemma less_by_intervals bits i j x y : encloses i x -> encloses j y -> order bits i j = Some Lt -> x < y.
Proof. intros Hx Hy E. pose proof (order_correct bits i j x y Hx Hy) as H. now rewrite E in H. Qed.

(** ** Formulas in numbers. On a long one, this is much faster than [enclose]. *)

Inductive formula :=
  | Integer (k : Z) | Add (g k : formula) | Sub (g k : formula) | Mul (g k : formula) | Div (g k : formula)
  | Neg (g : formula) | Square (g : formula) | Exp (g : formula) | Ln (g : formula) | Atan (g : formula)
  | Cos (g : formula).

Fixpoint value g : R :=
  match g with
  | Integer k => IZR k
  | Add g k => value g + value k | Sub g k => value g - value k
  | Mul g k => value g * value k | Div g k => value g / value k
  | Neg g => - value g | Square g => value g ^ 2 | Exp g => exp (value g) | Ln g => ln (value g)
  | Atan g => atan (value g) | Cos g => cos (value g)
  end.

Fixpoint enclosure bits g : I.type :=
  let of := enclosure bits in
  match g with
  | Integer k => I.fromZ bits k
  | Add g k => I.add bits (of g) (of k) | Sub g k => I.sub bits (of g) (of k)
  | Mul g k => I.mul bits (of g) (of k) | Div g k => I.div bits (of g) (of k)
  | Neg g => I.neg (of g) | Square g => I.mul bits (of g) (of g) | Exp g => I.exp bits (of g)
  | Ln g => I.ln bits (of g)
  | Atan g => I.atan bits (of g) | Cos g => I.cos bits (of g)
  end.

Lemma encloses_value bits g : encloses (enclosure bits g) (value g).
Proof. induction g; cbn [value enclosure]; enclose bits. Qed.

Lemma less_by_formulas bits g k :
  order bits (enclosure bits g) (enclosure bits k) = Some Lt -> value g < value k.
Proof. apply less_by_intervals; apply encloses_value. Qed.

(* When Coq compares a formula with a definition's value, it is to unfold the functions on reals last. *)
#[global] Strategy 1000 [Rminus Rdiv IZR pow exp ln atan cos Rmax Rabs Rleb Reqb].

Ltac formula_of x :=
  let one op u := let g := formula_of u in constr:(op g) in
  let two op u v := let g := formula_of u in let k := formula_of v in constr:(op g k) in
  lazymatch x with
  | IZR ?k => constr:(Integer k)
  | ?u + ?v => two Add u v | ?u - ?v => two Sub u v | ?u * ?v => two Mul u v | ?u / ?v => two Div u v
  | - ?u => one Neg u | ?u ^ 2 => one Square u | exp ?u => one Exp u | ln ?u => one Ln u
  | atan ?u => one Atan u | cos ?u => one Cos u
  end.

(** Proves x < y for two formulas. *)
Ltac by_intervals bits :=
  lazymatch goal with |- ?x < ?y =>
    let g := formula_of x in let k := formula_of y in
    change (value g < value k); apply (less_by_formulas bits g k); vm_compute; reflexivity
  end.
