(** Every corrected rule gains, on one trial, what (1) asks. Only real numbers occur here, no blocks. *)
From Coquelicot Require Import Coquelicot.
From AKMW Require Export Losses.

(** The learner's and the comparator's weighted sums are [scale] times m and m'. An update with the
    exponent t gains at least this. *)
Definition gain r t m m' :=
  if normalised r then t * m' - ln (chord t m) else t * m' - m * (exp t - 1).

Definition in_range r m m' :=
  if normalised r then -1 <= m <= 1 /\ -1 <= m' <= 1 else 0 <= m /\ 0 <= m' <= U r.

Record sound (r : rule) : Prop := {
  U_pos : 0 < U r;
  a_pos : 0 < a r;
  not_unnormalised : kind r <> Unnormalised;
  gains : forall y m m', is_label r y -> in_range r m m' -> delta r <= Rabs (scale r * m' - 1) ->
    let p := phi r (scale r * m) in
    a r * L r y p - b r * L r y (phi r (scale r * m')) <= gain r (eta r * (y - p)) m m' }.

Lemma gain_0 r m m' : gain r 0 m m' = 0.
Proof. unfold gain. rewrite chord_0, ln_1, exp_0. destruct normalised; ring. Qed.

Lemma gradient_sound T norm rate : matching T -> 0 < norm -> 0 < rate -> rate * slope T * norm < 1 ->
  sound (gradient T norm rate).
Proof.
  intros HT HU Hrate Hk. split; try easy.
  - destruct HT. simpl. positive.
  - intros y m m' Hy [Hm _] _ p. eapply Rle_trans; [now apply matching_progress|].
    pose proof (hoeffding (rate * (y - p)) m Hm). cbn - [pow] in *. fold p.
    replace (rate / norm * (y - p) * (norm * m' - norm * m)) with (rate * (y - p) * (m' - m)) by (field; lra).
    lra.
Qed.

(** Winnow is sound if it gains enough on a promotion and on a demotion. *)
Lemma mistakes_suffice r y m m' : top r = threshold -> is_label r y -> 0 <= b r ->
  let z := scale r * m in let z' := scale r * m' in
  (z < 1 -> a r - b r * (1 - bit (Rleb 1 z')) <= gain r (eta r) m m') ->
  (1 <= z -> a r - b r * bit (Rleb 1 z') <= gain r (- eta r) m m') ->
  a r * L r y (phi r z) - b r * L r y (phi r z') <= gain r (eta r * (y - phi r z)) m m'.
Proof.
  intros -> Hy Hb z z'. cbn [L phi threshold].
  destruct Hy as [-> | ->], (Rleb_spec 1 z), (Rleb 1 z'); cbn [bit];
    rewrite ?Rminus_diag_eq with (r1 := 0) (r2 := 0), ?Rminus_diag_eq with (r1 := 1) (r2 := 1), ?Rmult_0_r
      by auto;
    replace (eta r * (0 - 1)) with (- eta r) by ring; replace (eta r * (1 - 0)) with (eta r) by ring;
    rewrite ?gain_0; compare; lra.
Qed.

(** ** The normalised Winnow, with ρ = δ/U and α = 1 + ρ

    Hoeffding's lemma is too weak here, so the chord is used as it is. *)
Section Normalised.
  Variables (rho : R) (Hrho : 0 < rho <= 1/2).
  Let lambda := ln (1 + rho).
  Let rise := rho * (2 + rho) / (2 * (1 + rho)).

  Lemma chord_is_linear s : chord lambda s = 1 - rho^2 / 2 + (s + rho) * rise.
  Proof. unfold chord, lambda, rise. rewrite exp_Ropp, exp_ln by lra. field; lra. Qed.

  Lemma lambda_range : 0 < 2 * rho / (2 + rho) <= lambda /\ lambda <= rise <= rho - rho^2 / 4.
  Proof.
    repeat split.
    - positive.
    - eapply Rle_trans; [|apply ln_lower; lra]. right. field; lra.
    - eapply Rle_trans; [apply ln_upper; lra|]. right. unfold rise. field; lra.
    - apply Rle_div_l; nra.
  Qed.

  Lemma ln_chord_increases s t : -1 <= s <= t -> t <= 1 -> ln (chord lambda s) <= ln (chord lambda t).
  Proof.
    intros. pose proof lambda_range. apply ln_le; [apply chord_pos; lra | rewrite !chord_is_linear; nra].
  Qed.

  (** The worst case: the learner is on the threshold s, and the comparator only ρ above it. *)
  Lemma gain_on_the_threshold s : -1 <= s <= 1 -> s <= - rho \/ rho <= s ->
    rho^2 / 2 <= lambda * (s + rho) - ln (chord lambda s).
  Proof.
    intros Hs Hside. pose proof lambda_range. pose proof (chord_pos lambda s Hs) as Hchord.
    destruct Hside.
    { pose proof (ln_tangent _ Hchord) as Htangent. rewrite chord_is_linear in Htangent at 2. nra. }
    (* Take the tangent to ln at c, which is the chord at s = ρ. *)
    pose (c := 1 + rho^2 * (3 + rho) / (2 * (1 + rho))).
    assert (Hc : 1 <= c) by (enough (0 <= rho^2 * (3 + rho) / (2 * (1 + rho))) by (unfold c; lra); positive).
    assert (Htangent : ln (chord lambda s) - ln c <= (s - rho) * (rise / c)).
    { rewrite <- ln_div by lra. eapply Rle_trans; [apply ln_tangent; positive|].
      right. rewrite chord_is_linear. unfold c, rise. field; nra. }
    pose (cubic := 2 + 2 * rho + 3 * rho^2 + rho^3). assert (0 < cubic) by (unfold cubic; positive).
    assert (Hgrows : 0 <= 2 * rho / (2 + rho) - rise / c).
    { replace (_ - _) with (rho^3 * (5 + 2 * rho) / ((2 + rho) * cubic))
        by (unfold c, rise, cubic; field; nra).
      positive. }
    assert (Hat_rho : 0 <= 2 * rho * (2 * rho / (2 + rho)) - (c - / c) / 2 - rho^2 / 2).
    { replace (_ - _) with
        (rho^4 * (10 + 13 * rho - 4 * rho^2 - 3 * rho^3) / (4 * (1 + rho) * (2 + rho) * cubic))
        by (unfold c, cubic; field; nra).
      assert (0 <= 10 + 13 * rho - 4 * rho^2 - 3 * rho^3) by nra. positive. }
    assert (0 <= (s - rho) * (lambda - rise / c)) by positive.
    pose proof (ln_upper c Hc). nra.
  Qed.

  Lemma gain_if_right s m m' : -1 <= m <= s -> s <= 1 -> s <= - rho \/ rho <= s -> s + rho <= m' ->
    rho^2 / 2 <= lambda * m' - ln (chord lambda m).
  Proof.
    intros Hm Hs Hside Hm'. pose proof lambda_range.
    pose proof (gain_on_the_threshold s ltac:(lra) Hside). pose proof (ln_chord_increases m s Hm Hs). nra.
  Qed.

  Lemma gain_if_wrong m m' : -1 <= m <= 1 -> -1 <= m' ->
    rho^2 / 2 - 2 * rho <= lambda * m' - ln (chord lambda m).
  Proof.
    intros Hm Hm'. pose proof lambda_range. pose proof (ln_chord_increases m 1 Hm (Rle_refl 1)) as Hmost.
    replace (chord lambda 1) with (exp lambda) in Hmost by (unfold chord; field).
    rewrite ln_exp in Hmost. nra.
  Qed.
End Normalised.

Lemma winnow_sound norm δ : 0 < δ <= 1 -> 1 + δ <= norm -> sound (winnow norm δ).
Proof.
  intros Hδ HU. split; [simpl; positive .. | easy |].
  intros y m m' Hy [Hm Hm'] Hseparated.
  assert (Hrho : norm * (δ / norm) = δ) by (field; lra).
  assert (exists s, norm * s = 1) as (s & Hs) by (exists (/ norm); field; lra).
  apply mistakes_suffice; [easy | easy | simpl; positive | ..]; cbn - [pow] in *;
    replace (δ^2 / (2 * norm^2)) with ((δ / norm)^2 / 2) by (field; lra);
    replace (2 * δ / norm) with (2 * (δ / norm)) by (field; lra);
    set (rho := δ / norm) in *; clearbody rho;
    assert (Hsmall : 0 < rho <= 1/2) by nra; assert (rho <= s <= 1) by nra; intros Hz.
  - compare.
    + rewrite Rabs_pos_eq in Hseparated by lra.
      assert (m <= s) by nra. assert (s + rho <= m') by nra.
      pose proof (gain_if_right rho Hsmall s m m'). lra.
    + pose proof (gain_if_wrong rho Hsmall m m'). lra.
  - (* A demotion is a promotion of the negated sums. *)
    replace (chord (- ln (1 + rho)) m) with (chord (ln (1 + rho)) (- m))
      by (unfold chord; rewrite Ropp_involutive; field).
    compare.
    + pose proof (gain_if_wrong rho Hsmall (- m) (- m')). lra.
    + rewrite Rabs_left in Hseparated by lra. assert (s <= m) by nra. assert (m' <= s - rho) by nra.
      pose proof (gain_if_right rho Hsmall (- s) (- m) (- m')). lra.
Qed.

Lemma monotone_sound norm δ : 0 < δ <= 1 -> 1 + δ <= norm -> sound (monotone_winnow norm δ).
Proof.
  intros Hδ HU. split; [simpl; positive .. | easy |].
  intros y m m' Hy [Hm Hm'] Hseparated.
  assert (Hlower : 2 * δ <= ln (1 + δ / 2) * (4 + δ)).
  { pose proof (ln_lower (1 + δ / 2) ltac:(lra)) as H. apply Rle_div_l in H; lra. }
  assert (Hupper : ln (1 + δ / 2) <= δ / 2) by (pose proof (ln_tangent (1 + δ / 2)); lra).
  apply mistakes_suffice; [easy | easy | simpl; positive | ..]; cbn - [pow] in *;
    rewrite ?exp_Ropp, exp_ln by lra; set (lambda := ln _) in *; clearbody lambda;
    assert (2 * δ / 5 <= lambda) by nra; intros Hz.
  - assert (m * δ <= δ) by nra. compare; [|nra].
    rewrite Rabs_pos_eq in Hseparated by lra.
    assert (2 * δ - δ^2 / 2 <= 4 * lambda) by nra.
    assert (lambda * (1 + δ) <= lambda * m') by nra. nra.
  - assert (Hinverse : / (1 + δ / 2) <= 1 - δ / 2 + δ^2 / 4).
    { rewrite <- (Rmult_1_l (/ _)). apply Rle_div_l; nra. }
    assert (δ / 2 - δ^2 / 4 <= - m * (/ (1 + δ / 2) - 1)).
    { assert (0 <= δ / 2 - δ^2 / 4) by nra. nra. }
    compare.
    + assert (lambda * m' <= δ / 2 * norm) by nra. nra.
    + rewrite Rabs_left in Hseparated by lra. assert (lambda * m' <= δ / 2 * (1 - δ)) by nra. lra.
Qed.

Theorem corrected_sound r : corrected r -> sound r.
Proof. intros []; auto using gradient_sound, smooth_matching, winnow_sound, monotone_sound. Qed.
