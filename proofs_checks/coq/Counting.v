(** Lemma 3.5: how many polyhedra t patterns make. *)
From AKMW Require Export Figures.

(** The sum of g over all the ways of giving each point an output. *)
Fixpoint over_labels (points : list pattern) (g : list cut -> R) : R :=
  match points with
  | [] => g []
  | z :: rest => over_labels rest (fun cuts => g ((z, false) :: cuts) + g ((z, true) :: cuts))
  end.

Lemma over_labels_ext points :
  forall g k, (forall cuts, g cuts = k cuts) -> over_labels points g = over_labels points k.
Proof. induction points as [|z rest IH]; simpl; intros g k H; [easy | apply IH; intros; now rewrite !H]. Qed.

Lemma over_labels_plus points : forall g k,
  over_labels points (fun cuts => g cuts + k cuts) = over_labels points g + over_labels points k.
Proof.
  induction points as [|z rest IH]; simpl; intros;
    [easy | rewrite <- IH; apply over_labels_ext; intros; ring].
Qed.

Lemma over_labels_zero points :
  forall g, (forall cuts, map fst cuts = points -> g cuts = 0) -> over_labels points g = 0.
Proof.
  induction points as [|z rest IH]; simpl; intros g H;
    [auto | apply IH; intros cuts <-; rewrite !H by easy; ring].
Qed.

Definition has_volume d C cuts := negb (Rleb (volume d C cuts) 0).

Lemma Sum_polyhedra N d C xs : 0 <= C -> forall g, Sum (polyhedra N d C xs) g
  = Sum (projections N d) (fun p =>
      over_labels (map (project p) xs) (fun cuts => bit (has_volume d C cuts) * g (polyhedron d C p cuts))).
Proof.
  intros HC. unfold has_volume.
  induction xs as [|x xs IH]; intros g; cbn [polyhedra fold_right map over_labels].
  - unfold boxes. rewrite Sum_map. apply Sum_ext. intros.
    assert (0 < volume d C []) by (rewrite volume_of_box; positive). compare; lra.
  - rewrite Sum_flat_map, IH. apply Sum_ext. intros p _. apply over_labels_ext. intros cuts.
    unfold halves. rewrite Sum_map, Sum_filter. cbn [Sum fst vol polyhedron projection Statements.cuts].
    set (z := project p x). pose proof (volume_splits d C HC z cuts).
    pose proof (volume_nonneg d C HC ((z, false) :: cuts)).
    pose proof (volume_nonneg d C HC ((z, true) :: cuts)).
    compare; lra.
Qed.

(** ** The cells of t hyperplanes through the origin, in n dimensions *)

Fixpoint cells t n : nat :=
  match t, n with O, _ => 1 | S _, O => 0 | S s, S m => cells s n + cells s m end.

(** Some v has these outputs, where point z is the vector [normal z] on the coordinates J. *)
Definition realised (J : list nat) (normal : pattern -> nat -> R) (cuts : list cut) :=
  exists v, forall z o, In (z, o) cuts -> 0 < side o * Sum J (fun i => normal z i * v i).

(** If a new hyperplane cuts a cell in two, the cell meets it. There, coordinate j is eliminated. *)
Lemma cut_cell_meets J1 j J2 normal new cuts : normal new j <> 0 ->
  realised (J1 ++ j :: J2) normal ((new, false) :: cuts) ->
    realised (J1 ++ j :: J2) normal ((new, true) :: cuts) ->
  realised (J1 ++ J2) (fun z i => normal z i - normal z j / normal new j * normal new i) cuts.
Proof.
  intros Hj (v0 & Hv0) (v1 & Hv1). set (J := J1 ++ j :: J2) in *.
  pose (dot z v := Sum J (fun i => normal z i * v i)).
  pose (v i := dot new v1 * v0 i - dot new v0 * v1 i).
  assert (Hv : forall z, dot z v = dot new v1 * dot z v0 - dot new v0 * dot z v1).
  { intros z. unfold dot at 1 3 5. rewrite !Sum_scale, Sum_minus. apply Sum_ext. intros. unfold v. ring. }
  exists v. intros z o Hin. replace (Sum _ _) with (dot z v - normal z j / normal new j * dot new v).
  - pose proof (Hv0 new false (or_introl eq_refl)) as Hbelow.
    pose proof (Hv1 new true (or_introl eq_refl)) as Habove.
    specialize (Hv0 z o (or_intror Hin)). specialize (Hv1 z o (or_intror Hin)).
    fold (dot z v0) (dot z v1) (dot new v0) (dot new v1) in *. simpl in Hbelow, Habove. rewrite !Hv. nra.
  - unfold dot. rewrite Sum_scale, Sum_minus.
    rewrite (Sum_ext J _ (fun i => (normal z i - normal z j / normal new j * normal new i) * v i))
      by (intros; ring).
    unfold J. rewrite !Sum_app. simpl. now field.
Qed.

Theorem count_cells points : forall J normal (is_cell : list cut -> bool),
  (forall cuts, map fst cuts = points -> is_cell cuts = true -> realised J normal cuts) ->
  over_labels points (fun cuts => bit (is_cell cuts)) <= INR (cells (length points) (length J)).
Proof.
  induction points as [|new points IH]; intros J normal is_cell Hcells; [apply bit_range|].
  cbn [over_labels length].
  assert (Hpart : forall o cuts, map fst cuts = points -> is_cell ((new, o) :: cuts) = true ->
    realised J normal ((new, o) :: cuts)) by (intros o cuts <-; now apply Hcells).
  destruct (Classical_Prop.classic (exists j, In j J /\ normal new j <> 0)) as [(j & Hj & Hnonzero) | Hzero].
  - (* Each old cell counts once, and once more if it is cut in two. *)
    apply in_split in Hj as (J1 & J2 & ->).
    rewrite (over_labels_ext _ _ (fun cuts =>
      bit (is_cell ((new, false) :: cuts) || is_cell ((new, true) :: cuts))
                                            + bit (is_cell ((new, false) :: cuts) &&
                                                is_cell ((new, true) :: cuts))))
      by (intros; do 2 destruct is_cell; simpl; ring).
    assert (Hlength : length (J1 ++ j :: J2) = S (length (J1 ++ J2))) by (rewrite !app_length; simpl; lia).
    rewrite over_labels_plus, Hlength. cbn [cells]. rewrite plus_INR, <- Hlength.
    apply Rplus_le_compat; eapply IH.
    + intros cuts Hcuts [H | H]%orb_prop; destruct (Hpart _ _ Hcuts H) as (v & Hv); exists v;
        auto with datatypes.
    + intros cuts Hcuts [Hbelow Habove]%andb_prop. apply (cut_cell_meets J1 j J2 normal new); auto.
  - (* Nothing is strictly on either side of the zero vector. *)
    rewrite over_labels_zero; [positive|]. intros cuts Hcuts.
    assert (Hnone : forall o, is_cell ((new, o) :: cuts) = false); [|rewrite !Hnone; simpl; ring].
    intros o. apply not_true_is_false. intros (v & Hv)%(Hpart o cuts Hcuts).
    specialize (Hv new o (or_introl eq_refl)).
    destruct (Sum_nonzero J (fun i => normal new i * v i)) as (j & Hj & Hterm); [nra|].
    apply Hzero. exists j. split; [easy | nra].
Qed.

(** ** Binomial sums *)

Lemma choose_up_to_S n k : choose_up_to n (S k) = (choose_up_to n k + choose n (S k))%nat.
Proof. unfold choose_up_to. rewrite (seq_S (S k)), map_app, list_sum_app. simpl. lia. Qed.

Lemma choose_up_to_0 n : choose_up_to n 0 = 1%nat.
Proof. now destruct n. Qed.

Lemma choose_up_to_none k : choose_up_to 0 k = 1%nat.
Proof. induction k as [|k IH]; [easy | now rewrite choose_up_to_S, IH]. Qed.

Lemma pascal n k : choose_up_to (S n) (S k) = (choose_up_to n (S k) + choose_up_to n k)%nat.
Proof.
  induction k as [|k IH]; [rewrite !choose_up_to_S, !choose_up_to_0; destruct n; simpl; lia|].
  rewrite (choose_up_to_S (S n)), IH, (choose_up_to_S n (S k)), (choose_up_to_S n k). cbn [choose]. lia.
Qed.

Lemma cells_formula t : forall d, cells (S t) (S d) = (2 * choose_up_to t d)%nat.
Proof.
  induction t as [|t IH]; intros d; [now rewrite choose_up_to_none|].
  change (cells (S (S t)) (S d)) with (cells (S t) (S d) + cells (S t) d)%nat.
  destruct d; rewrite !IH; [rewrite !choose_up_to_0; simpl | rewrite pascal]; lia.
Qed.

Lemma polyhedra_are_cells N d C xs : 0 <= C ->
  (length (polyhedra N d C xs) <= choose N d * cells (length xs) (S d))%nat.
Proof.
  intros HC. apply INR_le. rewrite mult_INR, <- projections_length, <- (Rmult_1_r (INR _)), <- !Sum_const.
  rewrite Sum_polyhedra by auto. apply Sum_le. intros p Hp.
  rewrite (over_labels_ext _ _ (fun cuts => bit (has_volume d C cuts))) by (intros; ring).
  rewrite <- (map_length (project p) xs), <- (seq_length (S d) 0).
  apply count_cells with (normal := fun z i => nth i (1 :: z) 0). intros cuts Hpoints Hvolume.
  destruct (volume_has_a_point d C HC cuts) as (c & Hc); [revert Hvolume; unfold has_volume; now compare|].
  destruct (margin (stretch 1 (- 1/2) c) (map fst cuts)) as (v & Hv). exists v. intros z o Hin.
  pose proof (in_map fst _ _ Hin : In z _) as Hz. specialize (Hv z Hz). rewrite height_stretch in Hv.
  replace (Sum _ _) with (height v z).
  - rewrite <- (proj1 (inside_iff _ _) Hc z o Hin). unfold fires. revert Hv. compare; simpl; lra.
  - rewrite Hpoints in Hz. apply in_map_iff in Hz as (x & <- & _). unfold height.
    rewrite Sum_seq_S, (project_length N d) by auto. simpl. f_equal; [|apply Sum_ext; intros]; ring.
Qed.

Theorem lemma_3_5_holds : lemma_3_5.
Proof.
  intros N d C xs HC. unfold most_polyhedra.
  split; (eapply Nat.le_trans; [now apply polyhedra_are_cells | apply Nat.mul_le_mono_l]);
    destruct (length xs) as [|t]; rewrite ?cells_formula.
  - now rewrite choose_up_to_none.
  - rewrite pascal, choose_up_to_S. lia.
  - cbn [cells Nat.sub]. rewrite choose_up_to_none. lia.
  - now replace (S t - 1)%nat with t by lia.
Qed.
