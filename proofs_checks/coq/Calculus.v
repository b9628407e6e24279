(** Bounds from second derivatives: tangents, parabolas, Hoeffding's lemma, and two for ln. *)
From Coquelicot Require Import Coquelicot.
From AKMW Require Export Sums.

Definition derives (g g' : R -> R) := forall t, is_derive g t (g' t).

Lemma mean_value g g' x y : derives g g' ->
  exists c, Rmin x y <= c <= Rmax x y /\ g y - g x = g' c * (y - x).
Proof.
  intros H. apply MVT_gen; intros; auto.
  apply derivable_continuous_pt, ex_derive_Reals_0. eexists. apply H.
Qed.

Lemma above_tangent g g' g'' : derives g g' -> derives g' g'' -> (forall t, 0 <= g'' t) ->
  forall x y, g x + g' x * (y - x) <= g y.
Proof.
  intros Hg Hg' Hconvex x y.
  destruct (mean_value g g' x y Hg) as (c & Hc & E).
  destruct (mean_value g' g'' x c Hg') as (e & _ & E').
  assert (0 <= (c - x) * (y - x)) by (unfold Rmin, Rmax in Hc; destruct Rle_dec; nra).
  replace (g' c) with (g' x + g'' e * (c - x)) in E by lra.
  specialize (Hconvex e). nra.
Qed.

Lemma below_parabola g g' g'' K : derives g g' -> derives g' g'' -> (forall t, g'' t <= K) ->
  forall x y, g y <= g x + g' x * (y - x) + K / 2 * (y - x)^2.
Proof.
  intros Hg Hg' HK x y.
  enough (K / 2 * x^2 - g x + (K * x - g' x) * (y - x) <= K / 2 * y^2 - g y) by lra.
  apply (above_tangent (fun t => K / 2 * t^2 - g t) (fun t => K * t - g' t) (fun t => K - g'' t)); intros t.
  - apply (is_derive_minus (fun t => K / 2 * t^2) g); auto. auto_derive; auto; field.
  - apply (is_derive_minus (fun t => K * t) g'); auto. auto_derive; auto; field.
  - specialize (HK t). lra.
Qed.

Lemma exp_convex x y p : 0 <= p <= 1 -> exp (p * x + (1 - p) * y) <= p * exp x + (1 - p) * exp y.
Proof.
  intros Hp.
  assert (H := above_tangent exp exp exp is_derive_exp is_derive_exp
                 (fun t => Rlt_le _ _ (exp_pos t)) (p * x + (1 - p) * y)).
  pose proof (H x). pose proof (H y). nra.
Qed.

(** The chord of m ↦ exp (t·m) from −1 to 1. It bounds the normaliser of weights whose mean is m. *)
Definition chord t m := (1 + m) / 2 * exp t + (1 - m) / 2 * exp (- t).

Lemma below_chord t m : -1 <= m <= 1 -> exp (t * m) <= chord t m.
Proof.
  intros Hm. replace (t * m) with ((1 + m) / 2 * t + (1 - (1 + m) / 2) * - t) by field.
  eapply Rle_trans; [apply exp_convex | unfold chord]; lra.
Qed.

Lemma chord_pos t m : -1 <= m <= 1 -> 0 < chord t m.
Proof. intros. eapply Rlt_le_trans; [apply exp_pos | now apply below_chord]. Qed.

Lemma chord_0 m : chord 0 m = 1.
Proof. unfold chord. rewrite Ropp_0, exp_0. field. Qed.

Lemma hoeffding t m : -1 <= m <= 1 -> ln (chord t m) <= t * m + t^2 / 2.
Proof.
  intros Hm. pose (g t := ((1 + m) / 2 * exp t - (1 - m) / 2 * exp (- t)) / chord t m).
  eapply Rle_trans.
  - apply (below_parabola (fun t => ln (chord t m)) g (fun t => 1 - g t ^ 2) 1) with (x := 0); intros v.
    1,2: pose proof (chord_pos v m Hm); unfold g, chord in *; auto_derive; [lra | field; lra].
    pose proof (pow2_ge_0 (g v)). lra.
  - unfold g. rewrite chord_0, Ropp_0, exp_0, ln_1. lra.
Qed.

Lemma ln_lower x : 1 <= x -> 2 * (x - 1) / (x + 1) <= ln x.
Proof.
  intros Hx. pose proof (ln_nonneg x Hx).
  destruct (mean_value (fun v => v * (exp v + 1) - 2 * exp v) (fun v => exp v * (v - 1) + 1) 0 (ln x))
    as (c & _ & E).
  { intros v. auto_derive; auto; ring. }
  rewrite exp_ln, exp_0 in E by lra.
  assert (0 <= exp c * (c - 1) + 1).
  { pose proof (exp_ineq1_le (- c)). pose proof (exp_pos c).
    assert (exp c * exp (- c) = 1) by (rewrite exp_Ropp; field; lra). nra. }
  apply Rle_div_l; nra.
Qed.

Lemma ln_upper x : 1 <= x -> ln x <= (x - / x) / 2.
Proof.
  intros Hx. pose proof (ln_nonneg x Hx).
  destruct (mean_value (fun v => exp v - exp (- v)) (fun v => exp v + exp (- v)) 0 (ln x)) as (c & _ & E).
  { intros v. auto_derive; auto; ring. }
  rewrite Ropp_0, exp_Ropp, exp_ln in E by lra.
  pose proof (exp_ineq1_le c). pose proof (exp_ineq1_le (- c)). nra.
Qed.
