(** On finitely many patterns, a network of smooth nodes is one of threshold nodes, of no larger norm. *)
From Coq Require Import Sorted.
From AKMW Require Export Lemmas.

Lemma insert_descending v l : StronglySorted Rge l ->
  exists l', StronglySorted Rge l' /\ forall s, In s l' <-> In s (v :: l).
Proof.
  induction 1 as [|top rest Hrest (l' & Hsorted & IH) Htop].
  { exists [v]. split; [repeat constructor | easy]. }
  rewrite Forall_forall in Htop. destruct (Rle_dec top v).
  - exists (v :: top :: rest). split; [|easy]. constructor; [constructor; auto|]; apply Forall_forall; auto.
    intros s [<- | ?%Htop]; lra.
  - exists (top :: l'). split; [|intros s; simpl in *; rewrite IH; tauto].
    constructor; auto. apply Forall_forall. intros s [<- | ?]%IH; [lra | auto].
Qed.

Lemma sort_descending l : exists l', StronglySorted Rge l' /\ incl l l'.
Proof.
  induction l as [|v l (l' & (l'' & Hsorted & Hin)%(insert_descending v) & Hincl)].
  - exists []. split; [constructor | easy].
  - exists l''. split; [easy|]. intros s Hs. apply Hin. destruct Hs; [now left | right; auto].
Qed.

Section Layers.
  Variable g : R -> R.
  Hypothesis Hg : forall s t, s <= t -> 0 <= g s <= g t /\ g t <= 1.

  (** For descending levels: each with the amount by which g rises there, from the next or from 0. *)
  Let highest levels := match levels with [] => 0 | top :: _ => g top end.
  Fixpoint layers levels : list (R * R) :=
    match levels with [] => [] | top :: rest => (g top - highest rest, top) :: layers rest end.
  Let steps levels s := Sum (layers levels) (fun layer => fst layer * bit (Rleb (snd layer) s)).

  Lemma steps_above levels s : Forall (Rge s) levels -> steps levels s = highest levels.
  Proof. unfold steps. induction 1 as [|top rest Htop _ IH]; simpl; [easy|]. rewrite IH. compare; lra. Qed.

  Lemma steps_at_levels levels s : StronglySorted Rge levels -> In s levels -> steps levels s = g s.
  Proof.
    induction 1 as [|top rest _ IH Htop]; [easy|]. intros Hs.
    destruct (Req_dec s top) as [-> | Hother]; [apply steps_above; constructor; auto; lra|].
    destruct Hs as [-> | Hs]; [easy|]. rewrite <- (IH Hs). rewrite Forall_forall in Htop.
    specialize (Htop s Hs).
    unfold steps. simpl. compare; lra.
  Qed.

  Lemma layers_rise levels :
    StronglySorted Rge levels -> forall layer, In layer (layers levels) -> 0 <= fst layer.
  Proof.
    induction 1 as [|top rest _ IH Htop]; [easy|]. intros layer [<- | ?]; [|auto].
    destruct Htop as [|next ? Hnext]; simpl; [pose proof (Hg top top) | pose proof (Hg next top)]; lra.
  Qed.

  Lemma layers_total levels : Sum (layers levels) fst <= 1.
  Proof.
    replace (Sum _ _) with (highest levels) by (induction levels; simpl; lra).
    destruct levels as [|top]; simpl; [|pose proof (Hg top top)]; lra.
  Qed.
End Layers.

Definition replaces (xs : list pattern) (old new : list node) :=
  l1_norm new <= l1_norm old /\ (forall x, In x xs -> z_star new x = z_star old x) /\
  forall n', In n' new -> threshold_node (output n') /\
    exists n, In n old /\ reads n' = reads n /\ (0 <= weight n -> 0 <= weight n').

Lemma node_as_thresholds xs n : smooth_node (output n) -> exists new, replaces xs [n] new.
Proof.
  intros (c & g & Hg & Hout).
  destruct (sort_descending (map (fun x =>
    height c (project (reads n) x)) xs)) as (levels & Hsorted & Hlevels).
  pose proof (layers_rise g Hg levels Hsorted) as Hrise.
  exists (map (fun layer =>
    Node (weight n * fst layer) (reads n) (fun z => bit (Rleb (snd layer) (height c z))))
              (layers g levels)).
  split; [|split].
  - unfold l1_norm. rewrite Sum_map. simpl. rewrite (Sum_ext _ _ (fun layer => Rabs (weight n) * fst layer)).
    + rewrite <- Sum_scale. pose proof (layers_total g Hg levels). pose proof (Rabs_pos (weight n)). nra.
    + intros layer ?%Hrise. now rewrite Rabs_mult, (Rabs_pos_eq (fst layer)).
  - intros x Hx. unfold z_star. rewrite Sum_map. simpl.
    rewrite Hout, <- (steps_at_levels g Hg levels), Sum_scale, Rplus_0_r; auto.
    + apply Sum_ext. intros. ring.
    + apply Hlevels, in_map_iff. eauto.
  - intros n' (layer & <- & ?%Hrise)%in_map_iff. simpl. split.
    + exists (stretch 1 (- snd layer) c). intros z. rewrite height_stretch. compare; lra.
    + exists n. repeat split; auto. nra.
Qed.

Theorem network_as_thresholds xs net : (forall n, In n net -> smooth_node (output n)) ->
  exists new, replaces xs net new.
Proof.
  induction net as [|n net IH]; intros Hsmooth; [exists []; split; [lra | easy]|].
  destruct (node_as_thresholds xs n) as (head & Hnorm & Hsums & Hnodes); [auto with datatypes|].
  destruct IH as (tail & Hnorm' & Hsums' & Hnodes'); [auto with datatypes|].
  exists (head ++ tail). unfold replaces, l1_norm, z_star in *. simpl in *. split; [|split].
  - rewrite Sum_app. lra.
  - intros x Hx. rewrite Sum_app, Hsums, Hsums' by auto. ring.
  - intros n' [(? & old & ? & ?)%Hnodes | (? & old & ? & ?)%Hnodes']%in_app_or; split; auto; exists old;
      tauto.
Qed.
