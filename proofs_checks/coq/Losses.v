(** The four smooth transfers have matching losses, and what that gives for one trial. *)
From Coquelicot Require Import Coquelicot.
From AKMW Require Export Calculus.

(** φ increases no faster than [slope], and L(y, φ(z)) is a multiple of G(y) + F(z) − yz with F′ = φ. *)
Inductive matching (T : transfer) : Prop := Matching (F G phi' : R -> R) :
  0 < slope T -> 0 < multiple T -> derives F (phi T) -> derives (phi T) phi' ->
  (forall z, 0 <= phi' z <= slope T) ->
  (forall y z, is_label T y -> L T y (phi T z) = multiple T * (G y + F z - y * z)) ->
  (forall y z, is_label T y -> 0 <= L T y (phi T z)) ->
  matching T.

Lemma identity_matching : matching identity.
Proof.
  apply (Matching _ (fun z => z^2 / 2) (fun y => y^2 / 2) (fun _ => 1)); cbn - [pow]; intros; try lra.
  - intros z. auto_derive; auto; field.
  - intros z. auto_derive; auto.
  - positive.
Qed.

Lemma logistic_range z : 0 < phi logistic z < 1.
Proof.
  pose proof (exp_pos (- z)). simpl. split; [positive | apply Rlt_div_l; lra].
Qed.

Lemma entropic_nonneg y p : 0 <= y <= 1 -> 0 < p < 1 -> 0 <= entropic y p.
Proof.
  intros Hy Hp. unfold entropic. rewrite !x_ln_div by lra.
  pose proof (gibbs y p). pose proof (gibbs (1 - y) (1 - p)). lra.
Qed.

(** The form that exactdepth2/paper/transfers.py computes. *)
Lemma entropic_logistic y z : 0 <= y <= 1 ->
  entropic y (phi logistic z) = y * ln y + (1 - y) * ln (1 - y) + ln (1 + exp z) - y * z.
Proof.
  intros Hy. pose proof (exp_pos z). pose proof (logistic_range z).
  unfold entropic. rewrite !x_ln_div by lra.
  replace (phi logistic z) with (exp z / (1 + exp z)) by (simpl; rewrite exp_Ropp; field; lra).
  replace (1 - exp z / (1 + exp z)) with (1 / (1 + exp z)) by (field; lra).
  rewrite !ln_div, ln_exp, ln_1 by lra. ring.
Qed.

Lemma logistic_matching : matching logistic.
Proof.
  apply (Matching _ (fun z => ln (1 + exp z)) (fun y => y * ln y + (1 - y) * ln (1 - y))
           (fun z => phi logistic z * (1 - phi logistic z))); cbn [slope multiple L is_label logistic];
             try lra.
  - intros z. pose proof (exp_pos z). auto_derive; [lra|]. simpl. rewrite exp_Ropp. field; lra.
  - intros z. pose proof (exp_pos (- z)). simpl. auto_derive; [lra | field; lra].
  - intros z. pose proof (logistic_range z). pose proof (pow2_ge_0 (phi logistic z - 1/2)). nra.
  - intros y z Hy. rewrite entropic_logistic by auto. ring.
  - intros y z Hy. apply entropic_nonneg, logistic_range; auto.
Qed.

Lemma tanh_logistic z : tanh z = 2 * phi logistic (2 * z) - 1.
Proof.
  unfold tanh, sinh, cosh. simpl. replace (2 * z) with (z + z) by ring.
  rewrite !exp_Ropp, exp_plus. pose proof (exp_pos z). field. split; nra.
Qed.

Lemma hyperbolic_loss y z : L hyperbolic y (tanh z) = entropic ((1 + y) / 2) (phi logistic (2 * z)).
Proof. cbn [L hyperbolic]. rewrite tanh_logistic. f_equal. field. Qed.

Lemma hyperbolic_matching : matching hyperbolic.
Proof.
  apply (Matching _ (fun z => ln (1 + exp (2 * z)) - z)
           (fun y => let p := (1 + y) / 2 in p * ln p + (1 - p) * ln (1 - p))
           (fun z => 1 - tanh z ^ 2)); cbn [slope multiple phi is_label hyperbolic]; try lra.
  - intros z. pose proof (exp_pos (2 * z)). auto_derive; [lra|].
    rewrite tanh_logistic. simpl. rewrite exp_Ropp. field; lra.
  - intros z. pose proof (exp_pos z). pose proof (exp_pos (- z)).
    unfold tanh, sinh, cosh. auto_derive; [lra | field; lra].
  - intros z. rewrite tanh_logistic. pose proof (logistic_range (2 * z)).
    pose proof (pow2_ge_0 (2 * phi logistic (2 * z) - 1)). nra.
  - intros y z Hy. rewrite hyperbolic_loss, entropic_logistic by lra. field.
  - intros y z Hy. rewrite hyperbolic_loss. apply entropic_nonneg, logistic_range; lra.
Qed.

Lemma ln_cos_atan z : ln (cos (atan z)) = - ln (1 + z^2) / 2.
Proof.
  assert (Hroot : 0 < sqrt (1 + z^2)) by (apply sqrt_lt_R0; nra).
  rewrite cos_atan, Rsqr_pow2, ln_div, ln_1 by (rewrite ?Rsqr_pow2; lra).
  rewrite <- (sqrt_sqrt (1 + z^2)) at 2 by nra. rewrite ln_mult by auto. field.
Qed.

Lemma arctan_loss y z : is_label arctan y ->
  L arctan y (atan z) = (atan z - y) * z - ln (1 + z^2) / 2 - ln (cos y).
Proof.
  cbn [L is_label arctan]. intros Hy. pose proof (atan_bound z).
  rewrite tan_atan, ln_div, ln_cos_atan by (apply cos_gt_0; lra). field.
Qed.

Lemma arctan_matching : matching arctan.
Proof.
  pose (F z := z * atan z - ln (1 + z^2) / 2).
  assert (HF : derives F atan) by (intros z; unfold F; auto_derive; [|unfold Rsqr; field]; nra).
  assert (Hphi : derives atan (fun z => 1 / (1 + z^2))) by (intros z; auto_derive; auto; field; nra).
  assert (Hslope : forall z, 0 <= 1 / (1 + z^2) <= 1).
  { intros z. split; [apply Rle_div_r | apply Rle_div_l]; nra. }
  apply (Matching _ F (fun y => - ln (cos y)) (fun z => 1 / (1 + z^2)));
    cbn [slope multiple phi arctan]; auto; try lra; intros y z Hy; rewrite arctan_loss by auto.
  - unfold F. ring.
  - (* The loss is least, and 0, at z = tan y. *)
    pose proof (above_tangent _ _ _ HF Hphi (fun t => proj1 (Hslope t)) (tan y) z) as H.
    pose proof (ln_cos_atan (tan y)) as E. unfold F in H. simpl in Hy.
    rewrite atan_tan in H, E by lra. lra.
Qed.

Lemma smooth_matching T : In T [logistic; identity; hyperbolic; arctan] -> matching T.
Proof.
  intros [<- | [<- | [<- | [<- | []]]]];
    auto using logistic_matching, identity_matching, hyperbolic_matching, arctan_matching.
Qed.

(** A function under a parabola, and never negative, is at least its slope squared over 2Z. *)
Lemma quadratic_below (F phi : R -> R) Z y g : 0 < Z ->
  (forall z z', F z' <= F z + phi z * (z' - z) + Z / 2 * (z' - z)^2) ->
  (forall z, 0 <= g + F z - y * z) -> forall z, (y - phi z)^2 <= 2 * Z * (g + F z - y * z).
Proof.
  intros HZ Hsmooth Hnonneg z.
  assert (exists s, y = phi z + Z * s) as (s & ->) by (exists ((y - phi z) / Z); field; lra).
  specialize (Hnonneg (z + s)). specialize (Hsmooth z (z + s)).
  assert (Z * s^2 <= 2 * (g + F z - (phi z + Z * s) * z)) by lra.
  nra.
Qed.

Lemma loss_is_quadratic T y z : matching T -> is_label T y ->
  multiple T * (y - phi T z)^2 <= 2 * slope T * L T y (phi T z).
Proof.
  intros [F G phi' HZ Hm HF Hphi Hslope HL Hnonneg] Hy. rewrite HL by auto.
  enough ((y - phi T z)^2 <= 2 * slope T * (G y + F z - y * z)) by nra.
  apply quadratic_below; auto.
  - apply (below_parabola _ _ _ _ HF Hphi), Hslope.
  - intros v. specialize (Hnonneg y v Hy). rewrite HL in Hnonneg by auto. nra.
Qed.

(** What Hoeffding's lemma leaves of the progress is at least what (1) asks. *)
Theorem matching_progress T norm rate y z z' :
  matching T -> 0 < norm -> 0 < rate -> rate * slope T * norm < 1 -> is_label T y ->
  let r := gradient T norm rate in
  a r * L T y (phi T z) - b r * L T y (phi T z')
  <= rate / norm * (y - phi T z) * (z' - z) - (rate * (y - phi T z))^2 / 2.
Proof.
  intros HT HU Hrate Hk Hy. pose proof (loss_is_quadratic T y z' HT Hy) as Hlabel.
  destruct HT as [F G phi' HZ Hm HF Hphi Hslope HL _].
  cbn [a b gradient]. rewrite !HL in * by auto.
  set (Z := slope T) in *. set (p := phi T z). set (p' := phi T z') in *.
  assert (Hprediction : (p - p')^2 <= 2 * Z * (p * z - F z + F z' - p * z')).
  { apply quadratic_below; auto.
    - apply (below_parabola _ _ _ _ HF Hphi), Hslope.
    - intros v. pose proof (above_tangent _ _ _ HF Hphi (fun t => proj1 (Hslope t)) z v). unfold p. lra. }
  set (k := rate * Z * norm) in *. assert (0 < k) by (unfold k; positive).
  (* The slack is a square, plus multiples of the slacks of the two quadratic bounds. *)
  apply Rminus_le_0.
  replace (_ - _) with (rate / norm / (2 * Z) / (1 - k) *
    (((1 - k) * (p' - p) - k * (y - p'))^2
     + k * (2 * Z * (G y + F z' - y * z') - (y - p')^2)
     + (1 - k) * (2 * Z * (p * z - F z + F z' - p * z') - (p - p')^2))) by (unfold k in *; field; lra).
  assert ((y - p')^2 <= 2 * Z * (G y + F z' - y * z')) by nra.
  positive.
Qed.
