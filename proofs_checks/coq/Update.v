(** One update of the weights, on fixed blocks, for any comparator's weights u on those blocks. *)
From AKMW Require Export Rules.

Section Total.
  Variable r : rule.
  Implicit Types (blocks : list block) (g k : block -> sign -> R).

  Lemma total_le blocks g k :
    (forall B s, In B blocks -> g B s <= k B s) -> total r blocks g <= total r blocks k.
  Proof. intros. do 2 (apply Sum_le; intros); auto. Qed.

  Lemma total_ext blocks g k :
    (forall B s, In B blocks -> g B s = k B s) -> total r blocks g = total r blocks k.
  Proof. intros. do 2 (apply Sum_ext; intros); auto. Qed.

  Lemma total_plus blocks g k :
    total r blocks g + total r blocks k = total r blocks (fun B s => g B s + k B s).
  Proof. unfold total. rewrite Sum_plus. apply Sum_ext. intros. apply Sum_plus. Qed.

  Lemma total_minus blocks g k :
    total r blocks g - total r blocks k = total r blocks (fun B s => g B s - k B s).
  Proof. unfold total. rewrite Sum_minus. apply Sum_ext. intros. apply Sum_minus. Qed.

  Lemma total_scale blocks c g : c * total r blocks g = total r blocks (fun B s => c * g B s).
  Proof. unfold total. rewrite Sum_scale. apply Sum_ext. intros. apply Sum_scale. Qed.

  Lemma total_map blocks (change : block -> block) g :
    total r (map change blocks) g = total r blocks (fun B => g (change B)).
  Proof. unfold total. now rewrite Sum_map. Qed.

  Lemma total_term blocks g B s : (forall B s, In B blocks -> 0 <= g B s) -> In B blocks -> In s (signs r) ->
    g B s <= total r blocks g.
  Proof.
    intros Hg HB Hs. apply Rle_trans with (Sum (signs r) (g B)); [apply Sum_term; auto|].
    apply (Sum_term _ (fun B => Sum (signs r) (g B))); auto using Sum_nonneg.
  Qed.

  Lemma Plus_is_used : In Plus (signs r).
  Proof. unfold signs. destruct kind; now left. Qed.

  (** Sums over the blocks and signs of weights m ≥ 0 times signed outputs in [−1, 1]. *)
  Lemma signed_range blocks (m : block -> sign -> R) :
    (forall B s, In B blocks -> 0 <= m B s /\ 0 <= h B <= 1) ->
    let mean := total r blocks (fun B s => s * m B s * h B) in
    - total r blocks m <= mean <= total r blocks m /\ (kind r = Monotone -> 0 <= mean).
  Proof.
    intros H mean. replace (- total r blocks m) with (-1 * total r blocks m) by ring. rewrite total_scale.
    repeat split.
    1,2: apply total_le; intros B s HB; destruct (H B s HB); destruct s; simpl; nra.
    intros Hkind. apply Sum_nonneg. intros B HB. unfold signs. rewrite Hkind.
    destruct (H B Plus HB). simpl. nra.
  Qed.
End Total.

(** Turns a linear combination of totals into one total. *)
Ltac one_total := repeat (rewrite total_scale || rewrite total_plus || rewrite total_minus).

Definition mass r blocks := total r blocks (fun B s => w B s * vol B).

(** The part of −D that depends on the weights. A split leaves it as it is, and an update raises it. *)
Definition potential r (u : region -> sign -> R) blocks :=
  total r blocks (fun B s => u B s * ln (w B s) - w B s * vol B).

Lemma monotone_if_not_normalised r : sound r -> normalised r = false -> kind r = Monotone.
Proof. intros [_ _ H _]. unfold normalised. now destruct kind. Qed.

Lemma scale_pos r : sound r -> 0 < scale r.
Proof. intros []. unfold scale. destruct normalised; lra. Qed.

Section Update.
  Variables (r : rule) (y : R) (blocks : list block).
  Hypothesis Hr : sound r.
  Hypothesis Hblocks : forall B, In B blocks -> 0 < vol B /\ 0 <= h B <= 1 /\ forall s, 0 < w B s.
  Hypothesis Hmass : normalised r = true -> mass r blocks = 1.

  Let t := eta r * (y - predict r blocks).
  Let m := total r blocks (fun B s => s * w B s * vol B * h B).
  Let grown := total r blocks (fun B s => w B s * exp (s * t * h B) * vol B).
  Let normaliser := if normalised r then grown else 1.

  Lemma mean_range : - mass r blocks <= m <= mass r blocks /\ (kind r = Monotone -> 0 <= m).
  Proof.
    replace m with (total r blocks (fun B s => s * (w B s * vol B) * h B)) by (apply total_ext; intros; ring).
    apply signed_range. intros B s (? & ? & Hw)%Hblocks. specialize (Hw s). split; [positive | easy].
  Qed.

  Lemma normaliser_pos : 0 < normaliser.
  Proof.
    unfold normaliser. destruct (normalised r); [|lra].
    destruct (Sum_nonzero blocks (fun B => Sum (signs r) (fun s => w B s * vol B))) as (B & HB & _).
    { specialize (Hmass eq_refl). unfold mass, total in Hmass. lra. }
    assert (Hterm : forall B (s : sign), In B blocks -> 0 < w B s * exp (s * t * h B) * vol B).
    { intros B' s (? & _ & Hw)%Hblocks. specialize (Hw s). positive. }
    eapply Rlt_le_trans; [apply (Hterm B Plus HB)|].
    apply (total_term r blocks (fun B s => w B s * exp (s * t * h B) * vol B));
      auto using Plus_is_used, Rlt_le.
  Qed.

  Lemma grown_below_chord : normalised r = true -> grown <= chord t m.
  Proof.
    intros Hone%Hmass.
    replace (chord t m) with ((exp t + exp (- t)) / 2 * mass r blocks + (exp t - exp (- t)) / 2 * m)
      by (rewrite Hone; unfold chord; field).
    unfold mass, m. one_total. apply total_le. intros B s (? & ? & Hw)%Hblocks. specialize (Hw s).
    assert (Hchord : exp (t * (s * h B)) <= chord t (s * h B)) by (apply below_chord; destruct s; simpl; lra).
    replace (s * t * h B) with (t * (s * h B)) by ring.
    apply (Rmult_le_compat_l (w B s * vol B)) in Hchord; [unfold chord in Hchord; lra | positive].
  Qed.

  Lemma grown_if_monotone : kind r = Monotone -> grown <= mass r blocks + (exp t - 1) * m.
  Proof.
    intros Hkind. unfold mass, m, grown. one_total. apply Sum_le. intros B (? & Hh & Hw)%Hblocks.
    unfold signs. rewrite Hkind. simpl. specialize (Hw Plus).
    pose proof (exp_convex t 0 (h B) Hh) as Hchord. rewrite exp_0 in Hchord.
    replace (1 * t * h B) with (h B * t + (1 - h B) * 0) by ring.
    apply (Rmult_le_compat_l (w B Plus * vol B)) in Hchord; [lra | positive].
  Qed.

  Lemma update_pos B s : In B (update r y blocks) -> 0 < w B s.
  Proof.
    intros (B' & <- & (_ & _ & Hw)%Hblocks)%in_map_iff. specialize (Hw s).
    pose proof normaliser_pos. simpl. positive.
  Qed.

  Lemma update_mass : mass r (update r y blocks) = / normaliser * grown.
  Proof.
    unfold mass, update. rewrite total_map. fold t grown normaliser. unfold grown at 1. rewrite total_scale.
    apply total_ext. intros. simpl. unfold Rdiv. ring.
  Qed.

  Lemma update_is_normalised : normalised r = true -> mass r (update r y blocks) = 1.
  Proof.
    intros Hn. rewrite update_mass. pose proof normaliser_pos as H. unfold normaliser in *.
    rewrite Hn in *. field; lra.
  Qed.

  Variable u : region -> sign -> R.
  Let u_sum := total r blocks (fun B s => u B s).
  Let m' := total r blocks (fun B s => s * u B s * h B).

  Lemma potential_change : potential r u (update r y blocks) - potential r u blocks
    = t * m' - ln normaliser * u_sum - mass r (update r y blocks) + mass r blocks.
  Proof.
    pose proof normaliser_pos. unfold potential, mass, update, m', u_sum. fold t grown normaliser.
    rewrite !total_map. one_total. apply total_ext. intros B s (_ & _ & Hw)%Hblocks. specialize (Hw s).
    simpl. rewrite ln_div, ln_mult, ln_exp by positive. ring.
  Qed.

  Hypothesis Hu : forall A s, 0 <= u A s.
  Hypothesis Hu_sum : if normalised r then u_sum = 1 else u_sum <= U r.
  Hypothesis Hy : is_label r y.
  Hypothesis Hseparated : delta r <= Rabs (scale r * m' - 1).

  Theorem update_progress :
    a r * L r y (predict r blocks) - b r * L r y (phi r (scale r * m'))
    <= if is_kept r y blocks then potential r u (update r y blocks) - potential r u blocks else 0.
  Proof.
    destruct mean_range as [Hm Hm_pos].
    destruct (signed_range r blocks (fun B => u B)) as [Hm' Hm'_pos].
    { intros B s (_ & ? & _)%Hblocks. auto. }
    change (- u_sum <= m' <= u_sum) in Hm'. fold m' in Hm'_pos.
    pose proof (monotone_if_not_normalised r Hr) as Hkind.
    apply Rle_trans with (gain r t m m').
    { apply (gains r Hr y m m'); auto. unfold in_range.
      destruct (normalised r) in Hmass, Hu_sum, Hkind |- *; intuition lra. }
    destruct (is_kept r y blocks) eqn:Hkept.
    - pose proof normaliser_pos as Hpos. pose proof grown_below_chord as Hchord.
      pose proof grown_if_monotone. rewrite potential_change, update_mass. unfold gain, normaliser in *.
      destruct (normalised r) in Hmass, Hu_sum, Hkind, Hpos, Hchord |- *.
      + pose proof (ln_le _ _ Hpos (Hchord eq_refl)). rewrite Hu_sum, Hmass, Rinv_l by (auto; lra). lra.
      + rewrite ln_1, Rinv_1. intuition lra.
    - replace t with 0; [rewrite gain_0; lra|].
      unfold is_kept, t in *. destruct (Reqb_spec y (predict r blocks)) as [<-|], (kind r); (easy || ring).
  Qed.
End Update.
