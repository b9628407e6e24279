(** Theorem 4.2: the bound for Lookahead Prediction, and section 4's conversion to a batch learner. *)
From Coq Require Import Permutation FunctionalExtensionality.
From AKMW Require Export Counting.

Theorem lookahead_bound r N d C xs m net : sound r -> sizes N d 1 C -> length xs = S m ->
  loss_bound r (lookahead N d C xs) net (b r / a r) (overhead r (inputs_Λ r (most_polyhedra N d m))).
Proof.
  intros Hr Hsizes Hlength. pose proof (lookahead_partitions N d C xs Hsizes) as HF.
  apply (bound_from_spread _ _ _ _ _ Hr HF), unit_spread; [easy | now intros A (? & <- & _)%in_map_iff|].
  simpl. rewrite map_length. replace m with (length xs - 1)%nat by lia.
  apply lemma_3_5_holds. destruct Hsizes as (_ & _ & HC). lra.
Qed.

(** ** The order in which Lookahead Prediction is shown the patterns does not matter *)

Definition output_of p (cuts : list cut) x :=
  bit (existsb (fun '(z, o) => o && same Req_EM_T z (project p x)) cuts).

Lemma over_labels_permutation points points' : Permutation points points' -> forall g,
  (forall cuts cuts', Permutation cuts cuts' -> g cuts = g cuts') ->
    over_labels points g = over_labels points' g.
Proof.
  induction 1 as [|z ? ? _ IH | z z' rest | ? ? ? _ IH _ IH']; intros g Hg; simpl.
  - easy.
  - apply IH. intros. f_equal; auto.
  - apply over_labels_ext. intros. rewrite !(Hg _ _ (perm_swap (z, _) (z', _) cuts)). ring.
  - now rewrite IH, IH'.
Qed.

(** Two lists of blocks are alike if no sum can tell them apart by their outputs, volumes and weights. *)
Definition alike (blocks blocks' : list block) := forall g,
  let term (B : block) :=
    g (output_of (projection B) (cuts B)) (vol B) (h B) (w B) in Sum blocks term = Sum blocks' term.

Lemma alike_total r blocks blocks' g : alike blocks blocks' ->
  total r blocks (fun B => g (vol B) (h B) (w B)) = total r blocks' (fun B => g (vol B) (h B) (w B)).
Proof. intros H. exact (H (fun _ vol h w => Sum (signs r) (g vol h w))). Qed.

Lemma alike_predict r blocks blocks' : alike blocks blocks' -> predict r blocks = predict r blocks'.
Proof. intros H. unfold predict. now rewrite (alike_total r _ _ (fun vol h w s => s * w s * vol * h) H). Qed.

Lemma alike_update r y blocks blocks' :
  alike blocks blocks' -> alike (update r y blocks) (update r y blocks').
Proof.
  intros H g. unfold update. cbv zeta. rewrite !Sum_map, (alike_predict r _ _ H). set (t := eta r * _).
  rewrite (alike_total r _ _ (fun vol h w s => w s * exp (s * t * h) * vol) H).
  exact (H (fun out vol h w => g out vol h (fun s => w s * exp (s * t * h) / _))).
Qed.

Section Order.
  Variables (r : rule) (N d : nat) (C : R) (xs xs' : list pattern).
  Hypothesis (HC : 0 <= C) (Hxs : Permutation xs xs').
  Let F := lookahead N d C xs.
  Let F' := lookahead N d C xs'.

  Lemma alike_first g :
    let term A := g (output_of (projection A) (cuts A)) (vol A) in Sum (first F) term = Sum (first F') term.
  Proof.
    simpl. rewrite !Sum_map, !Sum_polyhedra by auto. apply Sum_ext. intros p _.
    apply over_labels_permutation; [now apply Permutation_map|]. intros cuts cuts' Hcuts. simpl. f_equal.
    - unfold has_volume. rewrite (volume_ext d C HC cuts cuts'); [easy|]. intros c. apply eq_true_iff_eq.
      rewrite !inside_iff. now setoid_rewrite Hcuts.
    - f_equal. extensionality x. unfold output_of. f_equal. apply eq_true_iff_eq.
      rewrite !existsb_exists. now setoid_rewrite Hcuts.
  Qed.

  Lemma alike_receive x blocks blocks' :
    alike blocks blocks' -> alike (receive F x blocks) (receive F' x blocks').
  Proof.
    intros H g. cbv zeta. rewrite !Sum_receive. exact (H (fun out vol _ w => g out vol (out x) w + 0)).
  Qed.

  Lemma alike_after run : alike (blocks_after r F run) (blocks_after r F' run).
  Proof.
    induction run as [|[x y] past IH]; cbn [blocks_after].
    - intros g. unfold start. cbv zeta. rewrite !Sum_map.
      rewrite (alike_first (fun _ vol => vol) : Sum _ vol = Sum _ vol).
      set (w1 := U r / _ / _). exact (alike_first (fun out vol => g out vol 0 (fun _ => w1))).
    - pose proof (alike_receive x _ _ IH) as Hsplit. unfold is_kept. rewrite (alike_predict r _ _ Hsplit).
      destruct (match kind r with Gradient => true | _ => _ end); [now apply alike_update | easy].
  Qed.

  Theorem order_does_not_matter past x : prediction r F past x = prediction r F' past x.
  Proof. apply alike_predict, alike_receive, alike_after. Qed.
End Order.

(** ** Expectations *)

Section Mean.
  Context {X : Type} (chances : list (R * X)).

  Lemma mean_ext g k : (forall e, g e = k e) -> mean chances g = mean chances k.
  Proof. intros H. apply Sum_ext. intros. now rewrite H. Qed.

  Lemma mean_plus g k : mean chances (fun e => g e + k e) = mean chances g + mean chances k.
  Proof. unfold mean. rewrite Sum_plus. apply Sum_ext. intros. ring. Qed.

  Lemma mean_scale c g : mean chances (fun e => c * g e) = c * mean chances g.
  Proof. unfold mean. rewrite Sum_scale. apply Sum_ext. intros. ring. Qed.

  Hypothesis Hchances : is_distribution chances.

  Lemma mean_const c : mean chances (fun _ => c) = c.
  Proof.
    transitivity (c * Sum chances fst); [|rewrite (proj2 Hchances); ring].
    rewrite Sum_scale. apply Sum_ext. intros. ring.
  Qed.

  Lemma mean_le g k : (forall e, In e (map snd chances) -> g e <= k e) -> mean chances g <= mean chances k.
  Proof.
    intros H. apply Sum_le. intros e He. apply Rmult_le_compat_l; [|now apply H, in_map].
    exact (proj1 (Forall_forall _ _) (proj1 Hchances) e He).
  Qed.
End Mean.

Section Samples.
  Variables (chances : list (R * example)) (Hchances : is_distribution chances).
  Notation E := (mean_over_samples chances).

  Lemma samples_S m g : E (S m) g = mean chances (fun e => E m (fun sample => g (e :: sample))).
  Proof. easy. Qed.

  Lemma samples_le m : forall g k,
    (forall sample, length sample = m -> incl sample (map snd chances) -> g sample <= k sample) ->
      E m g <= E m k.
  Proof.
    induction m as [|m IH]; intros g k H; simpl; [now apply H|].
    apply mean_le; auto. intros e He. apply IH. intros sample <- Hsample. apply H; auto with datatypes.
  Qed.

  Lemma samples_ext m g k : (forall sample, length sample = m -> g sample = k sample) -> E m g = E m k.
  Proof. intros H. apply Rle_antisym; apply samples_le; intros sample ->%H _; lra. Qed.

  Lemma samples_const m c : E m (fun _ => c) = c.
  Proof. induction m as [|m IH]; simpl; [|rewrite IH, mean_const]; easy. Qed.

  Lemma samples_plus m : forall g k, E m (fun sample => g sample + k sample) = E m g + E m k.
  Proof.
    induction m as [|m IH]; intros; simpl; [easy | rewrite <- mean_plus; apply mean_ext; intros; apply IH].
  Qed.

  Lemma samples_scale m c : forall g, E m (fun sample => c * g sample) = c * E m g.
  Proof.
    induction m as [|m IH]; intros; simpl; [easy | rewrite <- mean_scale; apply mean_ext; intros; apply IH].
  Qed.

  Lemma samples_swap m g :
    E m (fun sample => mean chances (g sample)) = mean chances (fun e => E m (fun sample => g sample e)).
  Proof.
    unfold mean. induction chances as [|e rest IH] at 2 3; simpl; [apply samples_const|].
    now rewrite samples_plus, samples_scale, IH.
  Qed.

  Lemma comparator_mean r net m : E m (L_u r net) = INR m * mean chances (fun e => L_u r net [e]).
  Proof.
    induction m as [|m IH]; [unfold L_u; simpl; ring|]. cbn [mean_over_samples].
    rewrite (mean_ext _ _ (fun e => L_u r net [e] + E m (L_u r net))), mean_plus, mean_const, IH, S_INR;
      [ring | easy|].
    intros [x y]. rewrite <- (samples_const m (L_u r net [(x, y)])), <- samples_plus.
    apply samples_ext. intros. unfold L_u. simpl. ring.
  Qed.

  Variables (r : rule) (N d : nat) (C : R) (HC : 0 <= C).
  Let loss xs past (e : example) := L r (snd e) (prediction r (lookahead N d C xs) past (fst e)).

  Lemma loss_permutation xs xs' past e : Permutation xs xs' -> loss xs past e = loss xs' past e.
  Proof. intros. unfold loss. f_equal. now apply order_does_not_matter. Qed.

  (** The query is as likely to stand at any one place among the m + 1 examples as at any other.
      [later] are patterns whose trials have been accounted for. *)
  Lemma conversion m : forall later,
    E (S m) (fun run => L_A r (lookahead N d C (later ++ map fst run)) run)
    = E m (fun sample => mean chances (fun e =>
        Sum (seq 0 (S m)) (fun k => loss (fst e :: later ++ map fst sample) (skipn k sample) e))).
  Proof.
    induction m as [|m IH]; intros later.
    { apply mean_ext. intros [x y]. unfold L_A. simpl. f_equal.
      apply (loss_permutation _ _ [] (x, y)), Permutation_sym, Permutation_middle. }
    transitivity (mean chances (fun e => E (S m) (fun past => loss (fst e :: later ++ map fst past) past e)
      + E (S m) (fun past => L_A r (lookahead N d C ((later ++ [fst e]) ++ map fst past)) past))).
    { rewrite samples_S. apply mean_ext. intros [x y]. rewrite <- samples_plus. apply samples_ext.
      intros past _.
      rewrite <- app_assoc. unfold L_A. simpl. f_equal.
      apply (loss_permutation _ _ past (x, y)), Permutation_sym, Permutation_middle. }
    symmetry. erewrite samples_ext
      by (intros; erewrite mean_ext by (intros; apply Sum_seq_S); apply mean_plus).
    rewrite samples_plus, samples_swap, mean_plus. f_equal. apply mean_ext. intros e. rewrite IH.
    apply samples_ext. intros. now rewrite <- app_assoc.
  Qed.
End Samples.

Theorem theorem_4_2_holds : theorem_4_2.
Proof.
  intros r N d C m net chances Hr%corrected_sound Hsizes F Hchances Hnet Hexamples.
  assert (HC : 0 <= C) by (destruct Hsizes as (_ & _ & HC); lra). pose proof (INR_ge_1 (S m) ltac:(lia)).
  set (extra := overhead _ _). apply Rmult_le_reg_l with (INR (S m)); [lra|].
  replace (INR (S m) * (_ + _))
    with (mean_over_samples chances (S m) (fun run => b r / a r * L_u r net run + extra))
    by (rewrite samples_plus, samples_scale, samples_const, comparator_mean by auto; destruct Hr; field; lra).
  apply Rle_trans with (mean_over_samples chances (S m)
    (fun run => L_A r (lookahead N d C ([] ++ map fst run)) run)).
  - rewrite conversion, <- samples_scale by auto. right. apply samples_ext; auto. intros sample <-.
    rewrite <- mean_scale. apply mean_ext. intros [x y]. unfold batch_loss. cbn [fst snd app]. field. lra.
  - apply samples_le; auto. intros run Hlength Hdrawn.
    apply lookahead_bound; auto; [now rewrite <- Hlength; apply map_length|].
    rewrite Forall_forall in *. intros [x y] Hin.
    split; [apply (in_map fst _ _ Hin) | apply (Hexamples (x, y)); auto].
Qed.
