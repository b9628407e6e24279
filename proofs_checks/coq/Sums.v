(** Finite sums, comparisons and logarithms: the small facts that every other file uses. *)
From Coq Require Export Lra Lia Psatz Bool.
From AKMW Require Export Statements.

(* A lemma in a section takes all of the section's premises, so changing a proof changes no other. *)
#[export] Set Default Proof Using "All".

(** Decides a goal that is linear in each case of its [Rabs], [Rmax] and [Rmin]. *)
Ltac by_cases :=
  unfold Rmax, Rmin in *; repeat destruct Rle_dec; unfold Rabs in *; repeat destruct Rcase_abs; lra.

(** Shows that a sum, product, quotient or power is positive, or not negative, from its parts. *)
Ltac positive :=
  first [ assumption | lra | apply exp_pos | apply pow2_ge_0 | apply Rabs_pos | apply pos_INR
        | apply Rmult_lt_0_compat; positive | apply Rinv_0_lt_compat; positive
        | apply Rmult_le_pos; positive | apply pow_lt; positive | apply pow_le; positive
        | apply Rplus_lt_0_compat; positive | apply Rplus_le_le_0_compat; positive
        | apply Rlt_le, Rinv_0_lt_compat; positive | apply Rlt_le, exp_pos ].

Lemma Rleb_spec x y : BoolSpec (x <= y) (y < x) (Rleb x y).
Proof. unfold Rleb. destruct Rle_dec; constructor; lra. Qed.

Lemma Reqb_spec x y : reflect (x = y) (Reqb x y).
Proof. unfold Reqb. destruct Req_EM_T; now constructor. Qed.

Lemma same_spec {X} decide (l m : list X) : reflect (l = m) (same decide l m).
Proof. unfold same. destruct list_eq_dec; now constructor. Qed.

(** Splits into the cases of every [Rleb] and [Reqb] in the goal, the innermost first. *)
Ltac compare :=
  repeat match goal with
  | |- context [Rleb ?x ?y] => destruct (Rleb_spec x y); cbn [bit negb]
  | |- context [Reqb ?x ?y] => destruct (Reqb_spec x y); cbn [bit negb]
  end.

Lemma bit_range o : 0 <= bit o <= 1.
Proof. destruct o; simpl; lra. Qed.

Lemma abs_le x r : Rabs x <= r <-> - r <= x <= r.
Proof. by_cases. Qed.

Lemma INR_ge_1 n : (1 <= n)%nat -> 1 <= INR n.
Proof. apply (le_INR 1). Qed.

Section Sums.
  Context {X : Type}.
  Implicit Types (l : list X) (g k : X -> R).

  Lemma Sum_le l g k : (forall i, In i l -> g i <= k i) -> Sum l g <= Sum l k.
  Proof. induction l; simpl; intros H; [lra | apply Rplus_le_compat; auto]. Qed.

  Lemma Sum_ext l g k : (forall i, In i l -> g i = k i) -> Sum l g = Sum l k.
  Proof. induction l; simpl; intros H; [lra | f_equal; auto]. Qed.

  Lemma Sum_plus l g k : Sum l g + Sum l k = Sum l (fun i => g i + k i).
  Proof. induction l; simpl; lra. Qed.

  Lemma Sum_minus l g k : Sum l g - Sum l k = Sum l (fun i => g i - k i).
  Proof. induction l; simpl; lra. Qed.

  Lemma Sum_scale l c g : c * Sum l g = Sum l (fun i => c * g i).
  Proof. induction l; simpl; lra. Qed.

  Lemma Sum_app l m g : Sum (l ++ m) g = Sum l g + Sum m g.
  Proof. induction l; simpl; lra. Qed.

  Lemma Sum_const l c : Sum l (fun _ => c) = INR (length l) * c.
  Proof. induction l; cbn [Sum length]; rewrite ?S_INR; simpl; lra. Qed.

  Lemma Sum_zero l g : (forall i, In i l -> g i = 0) -> Sum l g = 0.
  Proof. intros H. rewrite (Sum_ext _ _ _ H), Sum_const. ring. Qed.

  Lemma Sum_nonneg l g : (forall i, In i l -> 0 <= g i) -> 0 <= Sum l g.
  Proof. intros H. apply Sum_le in H. rewrite Sum_const in H. lra. Qed.

  Lemma Sum_term l g j : (forall i, In i l -> 0 <= g i) -> In j l -> g j <= Sum l g.
  Proof.
    intros H (before & after & ->)%in_split. rewrite Sum_app. simpl.
    assert (0 <= Sum before g) by (apply Sum_nonneg; auto with datatypes).
    assert (0 <= Sum after g) by (apply Sum_nonneg; auto with datatypes).
    lra.
  Qed.

  Lemma Sum_abs l g c : (forall i, In i l -> Rabs (g i) <= c) -> Rabs (Sum l g) <= INR (length l) * c.
  Proof.
    intros H. apply abs_le. rewrite Ropp_mult_distr_r, <- !Sum_const.
    split; apply Sum_le; intros i Hi%H%abs_le; lra.
  Qed.

  Lemma Sum_filter l keep g : Sum (filter keep l) g = Sum l (fun i => bit (keep i) * g i).
  Proof. induction l as [|i l IH]; simpl; [|destruct (keep i); simpl]; lra. Qed.

  Lemma Sum_single l j g : NoDup l -> In j l -> (forall i, In i l -> i <> j -> g i = 0) -> Sum l g = g j.
  Proof.
    intros Hl (before & after & ->)%in_split H. apply NoDup_remove_2 in Hl.
    rewrite Sum_app. simpl. rewrite !Sum_zero; [ring|..].
    all: intros i Hi; apply H; [|intros ->]; auto with datatypes.
  Qed.

  Lemma Sum_nonzero l g : Sum l g <> 0 -> exists i, In i l /\ g i <> 0.
  Proof.
    induction l as [|i l IH]; simpl; [lra|]. intros H.
    destruct (Req_dec (g i) 0); [destruct IH as (j & ? & ?); [lra|]|]; eauto.
  Qed.
End Sums.

Lemma Sum_map {X Y} (k : X -> Y) l g : Sum (map k l) g = Sum l (fun i => g (k i)).
Proof. induction l; simpl; congruence. Qed.

Lemma Sum_flat_map {X Y} (k : X -> list Y) l g : Sum (flat_map k l) g = Sum l (fun i => Sum (k i) g).
Proof. induction l; simpl; rewrite ?Sum_app; congruence. Qed.

Lemma Sum_swap {X Y} (l : list X) (m : list Y) g :
  Sum l (fun i => Sum m (g i)) = Sum m (fun j => Sum l (fun i => g i j)).
Proof. induction l as [|i l IH]; simpl; [now rewrite Sum_zero | now rewrite IH, Sum_plus]. Qed.

Lemma Sum_seq_S n g : Sum (seq 0 (S n)) g = g O + Sum (seq 0 n) (fun i => g (S i)).
Proof. simpl. now rewrite <- seq_shift, Sum_map. Qed.

Lemma ln_le x y : 0 < x -> x <= y -> ln x <= ln y.
Proof. intros Hx [H | ->]; [now apply Rlt_le, ln_increasing | lra]. Qed.

Lemma ln_nonneg x : 1 <= x -> 0 <= ln x.
Proof. intros. rewrite <- ln_1. apply ln_le; lra. Qed.

Lemma ln_tangent x : 0 < x -> ln x <= x - 1.
Proof. intros H. pose proof (exp_ineq1_le (ln x)) as E. rewrite exp_ln in E; lra. Qed.

Lemma ln_div x y : 0 < x -> 0 < y -> ln (x / y) = ln x - ln y.
Proof. intros. unfold Rdiv. now rewrite ln_mult, ln_Rinv by positive. Qed.

Lemma x_ln_div x y : 0 <= x -> 0 < y -> x * ln (x / y) = x * ln x - x * ln y.
Proof. intros [H | <-] Hy; [rewrite ln_div by auto|]; ring. Qed.

Lemma x_ln_le x y : 0 <= x <= y -> x * ln x <= x * ln y.
Proof. intros [[H | <-] Hy]; [apply Rmult_le_compat_l, ln_le|]; lra. Qed.

Lemma gibbs x y : 0 <= x -> 0 < y -> x - y <= x * ln x - x * ln y.
Proof.
  intros [Hx | <-] Hy; [|lra].
  assert (H : ln (y / x) <= y / x - 1) by (apply ln_tangent; positive).
  rewrite ln_div in H by auto.
  assert (x * (y / x) = y) by (field; lra).
  nra.
Qed.
