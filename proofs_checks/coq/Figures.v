(** Figure 2, Figure 3 and Lookahead Prediction each partition their regions, and how small those get. *)
From AKMW Require Export Reduction Cones.

(** ** Projections *)

Lemma subsets_members items : forall d p, In p (subsets items d) -> length p = d /\ incl p items.
Proof.
  induction items as [|i rest IH]; intros [|d] p; simpl; try (intros [<- | []]; easy); [easy|].
  intros [(q & <- & [<- Hq]%IH)%in_map_iff | [<- Hp]%IH]%in_app_or; split; auto with datatypes.
Qed.

Lemma subsets_once items : NoDup items -> forall d p, In p (subsets items d) ->
  Sum (subsets items d) (fun q => bit (same Nat.eq_dec p q)) = 1.
Proof.
  assert (Hone : forall p, bit (same Nat.eq_dec p p) + 0 = 1)
    by (intros p; destruct (same_spec Nat.eq_dec p p); simpl; (lra || easy)).
  induction 1 as [|i rest Hi _ IH]; intros [|d] p; cbn [subsets]; try (intros [<- | []]; apply Hone); [easy|].
  assert (Hother : forall q, ~ In (i :: q) (subsets rest (S d))).
  { intros q [_ Hq]%subsets_members. auto with datatypes. }
  rewrite Sum_app, Sum_map. intros [(q & <- & Hq)%in_map_iff | Hp]%in_app_or.
  - rewrite (Sum_zero (subsets rest (S d))), Rplus_0_r, <- (IH d q Hq).
    + apply Sum_ext. intros q' _.
      destruct (same_spec Nat.eq_dec q q'), (same_spec Nat.eq_dec (i :: q) (i :: q')); congruence.
    + intros q' Hq'. destruct (same_spec Nat.eq_dec (i :: q) q') as [<-|]; [now apply Hother in Hq' | easy].
  - rewrite (IH _ p Hp), Sum_zero; [ring|].
    intros q _. destruct (same_spec Nat.eq_dec p (i :: q)) as [->|]; [now apply Hother in Hp | easy].
Qed.

Lemma projections_length N d : length (projections N d) = choose N d.
Proof.
  unfold projections. rewrite <- (seq_length N 0) at 2. revert d.
  induction (seq 0 N) as [|i rest IH]; intros [|d]; simpl; now rewrite ?app_length, ?map_length, ?IH.
Qed.

Lemma choose_range N : forall d, (choose N d <= N ^ d /\ (d <= N -> 0 < choose N d))%nat.
Proof.
  induction N as [|N IH]; intros [|d]; simpl; try lia.
  destruct (IH d), (IH (S d)). pose proof (Nat.pow_le_mono_l N (S N) d). simpl in *. nia.
Qed.

Lemma project_length N d p x : In p (projections N d) -> length (project p x) = d.
Proof. intros [<- _]%subsets_members. apply map_length. Qed.

Lemma project_on_grid N d P p x : In p (projections N d) -> on_grid N P x -> on_grid d P (project p x).
Proof.
  intros Hp [Hlength Hx]. split; [now apply (project_length N)|]. apply subsets_members in Hp as [_ Hp].
  rewrite Forall_forall in *. intros v (i & <- & Hi%Hp%in_seq)%in_map_iff. apply Hx, nth_In. lia.
Qed.

Lemma lies_in_iff n A : lies_in n A = true <->
  reads n = projection A /\ forall z o, In (z, o) (cuts A) -> output n z = bit o.
Proof.
  unfold lies_in. rewrite andb_true_iff, forallb_forall, <- (reflect_iff _ _ (same_spec _ _ _)).
  split; intros [Hreads H]; (split; [easy|]).
  - intros z o Hin%H. now destruct (Reqb_spec (output n z) (bit o)).
  - intros [z o] Hin%H. now compare.
Qed.

(** ** Regions of volume 1 *)

Lemma unit_spread r F (shape : region -> Prop) k : partitions F shape -> (forall A, shape A -> vol A = 1) ->
  (length (first F) <= k)%nat -> spread r F shape (inputs_Λ r k).
Proof.
  intros HF Hunit Hk%le_INR A n HA _ _. pose proof (whole_pos r F shape HF) as Hpos.
  rewrite (Hunit A HA). apply ln_le; [lra|].
  rewrite (Sum_ext _ _ (fun _ => 1)), Sum_const by (intros; now apply Hunit, HF).
  pose proof (pos_INR (length (signs r))). nra.
Qed.

Definition is_input k A := exists i, (i < k)%nat /\ A = Region [i] [] 1.

Theorem figure2_partitions k : (1 <= k)%nat -> partitions (figure2 k) (is_input k).
Proof.
  intros Hk. split; simpl.
  - exists [O], (hd 0). eauto.
  - intros A (i & <- & Hi%in_seq)%in_map_iff. exists i. split; [lia | easy].
  - intros n [(i & Hi & Hreads) _]. unfold lies_in. rewrite Hreads, Sum_map. cbn [projection cuts].
    rewrite (Sum_single _ i);
      [now destruct (same_spec Nat.eq_dec [i] [i]) | apply seq_NoDup | apply in_seq; lia |].
    intros j _ Hj. destruct (same_spec Nat.eq_dec [i] [j]); [congruence | easy].
  - intros A (i & _ & ->). simpl. lra.
  - intros x A A' o [Hlength Hx] HA [[= <- <-] | []]. split; [easy | split].
    + destruct HA as (i & Hi & ->). rewrite Forall_forall in Hx. apply Hx, nth_In. lia.
    + now intros n [_ ->] [-> _]%lies_in_iff.
  - intros. ring.
  - intros. ring.
Qed.

(** ** Polyhedra *)

Section Polyhedra.
  Variables (N d : nat) (C : R) (is_x : pattern -> Prop).
  Hypothesis (Hd : (1 <= d <= N)%nat) (HC : 1 <= C).
  Let F := Figure (boxes N d C) (halves d C) is_x (fun p out => In p (projections N d) /\ threshold_node out).

  Record is_polyhedron A : Prop := {
    its_projection : In (projection A) (projections N d);
    its_points : forall z o, In (z, o) (cuts A) -> exists x, is_x x /\ z = project (projection A) x;
    its_vol : vol A = volume d C (cuts A);
    its_vol_pos : 0 < vol A }.

  Lemma node_gives n A : threshold_node (output n) -> lies_in n A = true -> exists c, gives c (cuts A).
  Proof.
    intros (c & Hc) [_ Hcuts]%lies_in_iff. exists c. intros z o Hin%Hcuts. rewrite Hc in Hin.
    destruct o, Rleb; simpl in Hin; auto; lra.
  Qed.

  Lemma Sum_halves x A g : let half o :=
    polyhedron d C (projection A) ((project (projection A) x, o) :: cuts A) in
    (forall o, vol (half o) <= 0 -> g (half o) = 0) ->
    Sum (halves d C x A) (fun part => g (fst part)) = g (half false) + g (half true).
  Proof.
    intros half Hempty. unfold halves. rewrite Sum_filter. cbn [Sum fst]. fold (half false) (half true).
    pose proof (Hempty false). pose proof (Hempty true). compare; intuition lra.
  Qed.

  Theorem polyhedra_partition : partitions F is_polyhedron.
  Proof.
    assert (HC0 : 0 <= C) by lra. split; unfold has_node; cbn [F first parts is_pattern is_node].
    - pose proof (choose_range N d) as Hcount. rewrite <- projections_length in Hcount.
      destruct (projections N d) as [|p]; [simpl in Hcount; lia|].
      exists p, (fun z => bit (Rleb 0 (height (fun _ => 0) z))). split; [now left | now eexists].
    - intros A (p & <- & Hp)%in_map_iff. split; try easy. cbn [vol polyhedron].
      rewrite volume_of_box; positive.
    - intros n [Hp _]. unfold boxes. rewrite Sum_map, <- (subsets_once _ (seq_NoDup N 0) d _ Hp).
      apply Sum_ext. intros. unfold lies_in. simpl. now rewrite andb_true_r.
    - apply its_vol_pos.
    - intros x A A' v Hx [Hp Hpoints _ _] [Hhalf Hvol]%filter_In.
      assert (exists o, A' = polyhedron d C (projection A) ((project (projection A) x, o) :: cuts A) /\
        v = bit o)
        as (o & -> & ->) by (destruct Hhalf as [[= <- <-] | [[= <- <-] | []]]; [exists false | exists true];
          easy).
      split; [split | split; [apply bit_range|]]; try easy.
      + intros z o' [[= <- <-] | Hin]; eauto.
      + revert Hvol. now compare.
      + intros n _ [-> Hcuts]%lies_in_iff. symmetry. apply Hcuts. now left.
    - intros x A _ HA. rewrite Sum_halves, (its_vol A HA); [symmetry; now apply volume_splits|].
      intros o Hempty. apply Rle_antisym; [easy | now apply volume_nonneg].
    - intros x A n _ [Hp Hpoints _ _] [_ Hnode]. rewrite (Sum_halves x A (fun A => bit (lies_in n A))).
      + destruct Hnode as (c & Hc). unfold lies_in. cbn [forallb cuts projection polyhedron]. rewrite Hc.
        destruct same, forallb, Rleb; cbn [bit]; compare; simpl; lra.
      + (* A part that is dropped holds no node. *)
        intros o Hempty. destruct lies_in eqn:Hin; [exfalso | easy].
        destruct (node_gives _ _ Hnode Hin) as (c & Hc%(node_has_volume d C)); try easy; [simpl in *; lra|].
        intros z o' [[= <- _] | (x' & _ & ->)%Hpoints]; now apply (project_length N).
  Qed.

  Lemma polyhedra_shape xs A : Forall is_x xs -> In A (polyhedra N d C xs) ->
    is_polyhedron A /\ map fst (cuts A) = map (project (projection A)) xs.
  Proof.
    intros Hxs. revert A. induction Hxs as [|x xs Hx _ IH]; intros A HA.
    - split; [now apply polyhedra_partition|]. now apply in_map_iff in HA as (p & <- & _).
    - apply in_flat_map in HA as (A0 & [HA0 Hpoints]%IH & ([A' o] & <- & Hpart)%in_map_iff).
      split; [now apply (parts_shape _ _ polyhedra_partition x A0 A' o)|].
      apply filter_In in Hpart as [[[= <- _] | [[= <- _] | []]] _]; simpl; now f_equal.
  Qed.

  Lemma polyhedra_cover xs n : Forall is_x xs -> has_node F n ->
    Sum (polyhedra N d C xs) (fun A => bit (lies_in n A)) = 1.
  Proof.
    intros Hxs Hn. induction Hxs as [|x xs Hx Hxs IH]; [now apply polyhedra_partition|].
    cbn [polyhedra fold_right]. rewrite Sum_flat_map, <- IH. apply Sum_ext. intros A HA%polyhedra_shape; auto.
    rewrite Sum_map. now apply (parts_cover _ _ polyhedra_partition).
  Qed.
End Polyhedra.

Theorem figure3_spread r N d P C : sizes N d P C ->
  spread r (figure3 N d P C) (is_polyhedron N d C (on_grid N P)) (2 * INR d ^ 2 * ℓ N d P).
Proof.
  intros (Hd & HP & HC) A n [Hp Hpoints Hvol Hpos] [_ Hnode] Hin.
  pose proof (whole_pos r _ _ (polyhedra_partition N d C (on_grid N P) Hd HC)) as Hwhole.
  destruct (node_gives N d C (on_grid N P) Hd HC n A Hnode Hin) as (c & Hgives).
  pose proof (IZR_le _ _ HP). pose proof (INR_ge_1 d ltac:(lia)). pose proof (INR_ge_1 N ltac:(lia)).
  replace (2 * INR d ^ 2) with (INR (2 * d * d)) by (rewrite !mult_INR; simpl; ring).
  unfold ℓ. rewrite <- ln_pow by positive. apply ln_le; [positive|].
  apply Rmult_le_reg_r with (vol A); auto. unfold Rdiv. rewrite Rmult_assoc, Rinv_l, Rmult_1_r, Hvol by lra.
  eapply Rle_trans; [|apply (cone_bound P C c); auto].
  - cbn [first figure3 figure3_against]. unfold boxes. rewrite Sum_map. cbn [vol polyhedron].
    rewrite Sum_const, volume_of_box, projections_length, <- pow_INR, <- Rmult_assoc by lra.
    apply Rmult_le_compat_r; [positive|]. apply Rmult_le_compat; try positive.
    + unfold signs. destruct kind; simpl; lra.
    + apply le_INR, choose_range.
  - intros z o (x & Hx & ->)%Hpoints. now apply (project_on_grid N).
Qed.

(** ** Lookahead Prediction *)

Theorem lookahead_partitions N d C xs : sizes N d 1 C ->
  partitions (lookahead N d C xs) (fun A => In A (first (lookahead N d C xs))).
Proof.
  intros (Hd & _ & HC). assert (Hxs : Forall (fun _ => True) xs) by now apply Forall_forall.
  split; cbn [first parts lookahead Sum fst]; auto; try (intros; ring).
  - apply (polyhedra_partition N d C (fun _ => True) Hd HC).
  - intros n Hn. rewrite Sum_map. now apply (polyhedra_cover N d C (fun _ => True)).
  - intros A (A0 & <- & _)%in_map_iff. simpl. lra.
  - intros x A A' o Hx HA [[= <- <-] | []]. split; [easy | split; [apply bit_range|]].
    apply in_map_iff in HA as (A0 & <- & [_ Hpoints]%(polyhedra_shape N d C (fun _ => True) Hd HC xs)); auto.
    intros n _ [-> Hcuts]%lies_in_iff. cbn [cuts projection] in *. set (z := project _ x).
    destruct existsb eqn:Hfires.
    + apply existsb_exists in Hfires as ([z' o] & Hin%Hcuts & [-> Hsame]%andb_prop).
      now destruct (same_spec Req_EM_T z' z) as [<-|].
    + assert (In z (map fst (cuts A0))) as ([? o] & Hz & Hin)%in_map_iff
        by (rewrite Hpoints; now apply in_map).
      simpl in Hz. subst p. rewrite (Hcuts _ _ Hin). destruct o; [|easy].
      rewrite <- Hfires. f_equal. apply existsb_exists. exists (z, true).
      now destruct (same_spec Req_EM_T z z).
Qed.

Theorem figure_partitions F : is_figure F -> exists shape, partitions F shape.
Proof.
  intros [k Hk | N d P C (Hd & _ & HC) | N d C xs Hsizes]; eexists.
  - now apply figure2_partitions.
  - now apply polyhedra_partition.
  - now apply lookahead_partitions.
Qed.
