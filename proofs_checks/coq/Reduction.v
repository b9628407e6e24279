(** The paper's reduction: (1) to (6), and the bound on a run, for any figure whose parts partition
    its regions. Figures.v shows that Figures 2 and 3 and Lookahead Prediction are such. *)
From AKMW Require Export Update.

Definition has_node F n := is_node F (reads n) (output n).

(** [shape] is whatever holds of every region that the figure can reach. *)
Record partitions (F : figure) (shape : region -> Prop) : Prop := {
  some_node : exists p out, is_node F p out;
  first_shape : forall A, In A (first F) -> shape A;
  first_covers : forall n, has_node F n -> Sum (first F) (fun A => bit (lies_in n A)) = 1;
  shape_vol : forall A, shape A -> 0 < vol A;
  parts_shape : forall x A A' o, is_pattern F x -> shape A -> In (A', o) (parts F x A) ->
    shape A' /\ 0 <= o <= 1 /\
    forall n, has_node F n -> lies_in n A' = true -> o = output n (project (reads n) x);
  parts_vol : forall x A, is_pattern F x -> shape A -> Sum (parts F x A) (fun part => vol (fst part)) = vol A;
  parts_cover : forall x A n, is_pattern F x -> shape A -> has_node F n ->
    Sum (parts F x A) (fun part => bit (lies_in n (fst part))) = bit (lies_in n A) }.

(** No region that holds a node has less than e^−Λ of the first weights. *)
Definition spread r F (shape : region -> Prop) Λ :=
  forall A n, shape A -> has_node F n -> lies_in n A = true ->
  ln (INR (length (signs r)) * Sum (first F) vol / vol A) <= Λ.

Lemma whole_pos r F shape : partitions F shape -> 0 < INR (length (signs r)) * Sum (first F) vol.
Proof.
  intros HF. apply Rmult_lt_0_compat; [unfold signs; destruct kind; simpl; lra|].
  destruct (some_node _ _ HF) as (p & out & Hnode).
  destruct (Sum_nonzero (first F) (fun A => bit (lies_in (Node 0 p out) A))) as (A & HA & _).
  { rewrite (first_covers _ _ HF) by easy. lra. }
  destruct HF. apply Rlt_le_trans with (vol A); [|apply Sum_term]; auto using Rlt_le.
Qed.

Lemma in_receive F x blocks B' : In B' (receive F x blocks) ->
  exists B : block, In B blocks /\ In (place B', h B') (parts F x B) /\ w B' = w B.
Proof. intros (B & HB & ([A o] & <- & H)%in_map_iff)%in_flat_map. eauto. Qed.

Lemma Sum_receive F x blocks g : Sum (receive F x blocks) g
  = Sum blocks (fun B => Sum (parts F x B) (fun part => g (Block (fst part) (snd part) (w B)))).
Proof.
  unfold receive. rewrite Sum_flat_map. apply Sum_ext. intros B _. rewrite Sum_map.
  apply Sum_ext. now intros [A o].
Qed.

Lemma total_receive r F x blocks g : total r (receive F x blocks) g
  = total r blocks (fun B s => Sum (parts F x B) (fun part => g (Block (fst part) (snd part) (w B)) s)).
Proof. unfold total. rewrite Sum_receive. apply Sum_ext. intros. apply Sum_swap. Qed.

Section Reduction.
  Variables (r : rule) (F : figure) (shape : region -> Prop) (net : list node).
  Hypothesis (Hr : sound r) (HF : partitions F shape) (Hnet : in_class r F net).
  Hypothesis Hexpanded : normalised r = true -> l1_norm net = U r.
  Notation u := (u r net).
  Notation D := (D r net).
  Notation f := (f r net).
  Notation potential := (potential r u).

  Lemma net_nodes n : In n net -> has_node F n /\ (kind r = Monotone -> 0 <= weight n).
  Proof. exact (proj1 (Forall_forall _ _) (proj2 Hnet) n). Qed.

  (** ** The comparator's weights on the blocks *)

  Lemma u_nonneg A s : 0 <= u A s.
  Proof.
    apply Sum_nonneg. intros n _. pose proof (scale_pos r Hr). pose proof (Rmax_l 0 (s * weight n)).
    pose proof (bit_range (lies_in n A)). positive.
  Qed.

  Lemma u_of_parts x A s :
    is_pattern F x -> shape A -> Sum (parts F x A) (fun part => u (fst part) s) = u A s.
  Proof.
    intros Hx HA. unfold Statements.u. rewrite Sum_swap. apply Sum_ext. intros n [Hn _]%net_nodes.
    now rewrite <- Sum_scale, (parts_cover _ _ HF).
  Qed.

  Definition covers (blocks : list block) :=
    forall n, has_node F n -> Sum blocks (fun B => bit (lies_in n B)) = 1.

  (** A sum over the blocks, weighted by u, is a sum over the comparator's nodes. *)
  Lemma total_by_nodes blocks (c : sign -> R) (g : block -> R) (k : node -> R) : covers blocks ->
    (forall B n, In B blocks -> In n net -> lies_in n B = true -> g B = k n) ->
    scale r * total r blocks (fun B s => c s * u B s * g B)
    = Sum net (fun n => Sum (signs r) (fun s => c s * Rmax 0 (s * weight n)) * k n).
  Proof.
    intros Hcovers Hagree. pose proof (scale_pos r Hr).
    transitivity (Sum blocks (fun B => Sum net (fun n =>
      Sum (signs r) (fun s => c s * Rmax 0 (s * weight n)) * k n * bit (lies_in n B)))).
    - rewrite total_scale. apply Sum_ext. intros B HB.
      rewrite (Sum_ext _ _ (fun s => scale r * c s * g B * u B s)) by (intros; ring).
      unfold Statements.u. erewrite Sum_ext by (intros; apply Sum_scale). rewrite Sum_swap.
      apply Sum_ext. intros n Hn. rewrite Rmult_assoc, Rmult_comm, Sum_scale. apply Sum_ext. intros s _.
      destruct (lies_in n B) eqn:Hin; [rewrite (Hagree B n) by auto|]; simpl; field; lra.
    - rewrite Sum_swap. apply Sum_ext. intros n [Hn _]%net_nodes. rewrite <- Sum_scale, Hcovers by auto. ring.
  Qed.

  Lemma total_u blocks : covers blocks -> scale r * total r blocks (fun B s => u B s) = l1_norm net.
  Proof.
    intros Hcovers. rewrite (total_ext _ _ _ (fun B s => 1 * u B s * 1)) by (intros; ring).
    rewrite (total_by_nodes blocks (fun _ => 1) (fun _ => 1) (fun _ => 1)) by auto.
    apply Sum_ext. intros n [_ Hn]%net_nodes. unfold signs.
    destruct (kind r); try specialize (Hn eq_refl); simpl; by_cases.
  Qed.

  (** ** What holds of the blocks throughout a run *)

  Record state (blocks : list block) : Prop := {
    state_shape : forall B, In B blocks -> shape B;
    state_pos : forall B s, In B blocks -> 0 < w B s;
    state_covers : covers blocks;
    state_mass : normalised r = true -> mass r blocks = 1 }.

  Lemma start_mass : mass r (start r F) = U r / scale r.
  Proof.
    pose proof (whole_pos r F shape HF). pose proof (scale_pos r Hr).
    unfold mass, total, start. rewrite Sum_map. cbn [w place].
    erewrite Sum_ext by (intros; apply Sum_const). rewrite <- !Sum_scale. field. repeat split; nra.
  Qed.

  Lemma start_state : state (start r F).
  Proof.
    pose proof (whole_pos r F shape HF). pose proof (scale_pos r Hr). pose proof (U_pos r Hr). split.
    - intros B (A & <- & HA)%in_map_iff. now apply HF.
    - intros B s (A & <- & _)%in_map_iff. simpl. positive.
    - intros n Hn. unfold start. rewrite Sum_map. now apply HF.
    - intros Hn. rewrite start_mass. unfold scale. rewrite Hn. field; lra.
  Qed.

  Section Split.
    Variables (x : pattern) (blocks : list block).
    Hypothesis (Hx : is_pattern F x) (Hstate : state blocks).

    Lemma split_outputs B : In B (receive F x blocks) -> shape B /\ 0 <= h B <= 1 /\
      forall n, has_node F n -> lies_in n B = true -> h B = output n (project (reads n) x).
    Proof.
      intros (B0 & HB0 & Hpart & _)%in_receive. apply (parts_shape _ _ HF x B0); auto. now apply Hstate.
    Qed.

    Lemma split_state : state (receive F x blocks).
    Proof.
      destruct Hstate as [Hshape Hpos Hcovers Hmass]. split.
      - apply split_outputs.
      - intros B s (B0 & HB0 & _ & ->)%in_receive. auto.
      - intros n Hn. rewrite Sum_receive, <- (Hcovers n Hn). apply Sum_ext. intros. apply HF; auto.
      - intros <-%Hmass. unfold mass. rewrite total_receive. apply total_ext. intros B s HB.
        cbn [w place]. rewrite <- Sum_scale, (parts_vol _ _ HF); auto.
    Qed.

    Lemma split_potential : potential (receive F x blocks) = potential blocks.
    Proof.
      unfold Update.potential. rewrite total_receive. apply total_ext. intros B s HB%Hstate. cbn [w place].
      rewrite <- Sum_minus, <- Sum_scale, (parts_vol _ _ HF), <- (u_of_parts x B s) by auto.
      f_equal. rewrite Rmult_comm, Sum_scale. apply Sum_ext. intros. ring.
    Qed.

    Lemma split_z_star : scale r * total r (receive F x blocks) (fun B s => s * u B s * h B) = z_star net x.
    Proof.
      rewrite (total_by_nodes _ signum h (fun n => output n (project (reads n) x))).
      - apply Sum_ext. intros n [_ Hn]%net_nodes. f_equal. unfold signs.
        destruct (kind r); try specialize (Hn eq_refl); simpl; by_cases.
      - apply split_state.
      - intros B n HB [Hn _]%net_nodes. now apply split_outputs.
    Qed.

    Lemma split_weights B : In B (receive F x blocks) -> 0 < vol B /\ 0 <= h B <= 1 /\ forall s, 0 < w B s.
    Proof.
      intros HB. destruct (split_outputs B HB) as (Hshape & Hh & _).
      split; [now apply HF | split; [easy | intros; now apply split_state]].
    Qed.

    Lemma update_state y : state (update r y (receive F x blocks)).
    Proof.
      destruct split_state as [Hshape _ Hcovers Hmass]. pose proof split_weights. split.
      - intros B (B0 & <- & HB0)%in_map_iff. simpl. auto.
      - now apply update_pos.
      - intros n Hn. unfold update. rewrite Sum_map. now apply Hcovers.
      - now apply update_is_normalised.
    Qed.
  End Split.

  Lemma run_state run : Forall (is_example r F net) run -> state (blocks_after r F run).
  Proof.
    induction 1 as [|[x y] past [Hx _] _ IH]; simpl; [apply start_state|].
    destruct is_kept; auto using update_state.
  Qed.

  (** ** Progress *)

  Lemma trial_progress past x y : Forall (is_example r F net) ((x, y) :: past) ->
    asked r F net past x y
      <= potential (blocks_after r F ((x, y) :: past)) - potential (blocks_after r F past).
  Proof.
    intros [(Hx & Hy & Hseparated) Hstate%run_state]%Forall_cons_iff.
    pose proof (split_state x _ Hx Hstate) as [_ _ Hcovers Hmass].
    unfold asked, prediction. rewrite <- (split_z_star x _ Hx Hstate) in *.
    eapply Rle_trans; [apply update_progress; auto using u_nonneg|].
    - now apply split_weights.
    - pose proof (total_u _ Hcovers) as Hnorm. destruct Hnet as [Hsmall _]. pose proof (U_pos r Hr).
      unfold scale in Hnorm.
      destruct (normalised r) in Hexpanded, Hnorm |- *; [specialize (Hexpanded eq_refl)|]; nra.
    - cbn [blocks_after]. rewrite split_potential by auto. destruct is_kept; lra.
  Qed.

  Lemma run_progress run : Forall (is_example r F net) run ->
    a r * L_A r F run - b r * L_u r net run <= potential (blocks_after r F run) - potential (start r F).
  Proof.
    unfold L_A, L_u. induction run as [|[x y] past IH]; intros Hrun; [simpl; lra|].
    specialize (IH (Forall_inv_tail Hrun)). pose proof (trial_progress past x y Hrun) as Htrial.
    unfold asked in Htrial. cbn [total_loss]. lra.
  Qed.

  (** ** D is the potential, and two terms that depend only on the regions *)

  Definition entropy blocks := total r blocks (fun B s => u B s * ln (u B s) - u B s).

  Lemma D_in_parts blocks : state blocks -> D blocks = entropy blocks + f blocks - potential blocks.
  Proof.
    intros Hstate. unfold Statements.f. change (?e + - ?t) with (e - t).
    unfold entropy, Update.potential. one_total. apply total_ext. intros B s HB.
    assert (0 < w B s) by now apply Hstate. assert (0 < vol B) by now apply HF, Hstate.
    rewrite x_ln_div, ln_mult by (apply u_nonneg || positive). ring.
  Qed.

  Lemma same_regions old new : map place old = map place new -> entropy old = entropy new /\ f old = f new.
  Proof.
    intros Hsame. unfold entropy, Statements.f, total.
    rewrite <- !(Sum_map place _ (fun A => Sum (signs r) (fun s => u A s * ln (u A s) - u A s))).
    rewrite <- !(Sum_map place _ (fun A => Sum (signs r) (fun s => u A s * ln (vol A)))).
    now rewrite Hsame.
  Qed.

  (** The heart of (5). *)
  Lemma split_entropy x blocks :
    is_pattern F x -> state blocks -> entropy (receive F x blocks) <= entropy blocks.
  Proof.
    intros Hx Hstate. unfold entropy. rewrite total_receive. apply total_le. intros B s HB%Hstate.
    cbn [place].
    replace (u B s * ln (u B s) - u B s) with ((ln (u B s) - 1) * u B s) by ring.
    rewrite <- (u_of_parts x B s) at 2 by auto. rewrite Sum_scale. apply Sum_le. intros part Hpart.
    enough (u (fst part) s * ln (u (fst part) s) <= u (fst part) s * ln (u B s)) by lra.
    apply x_ln_le. split; [apply u_nonneg|]. rewrite <- (u_of_parts x B s) by auto.
    apply (Sum_term _ (fun part => u (fst part) s)); auto using u_nonneg.
  Qed.

  Lemma update_regions y blocks : map place (update r y blocks) = map place blocks.
  Proof. unfold update. now rewrite map_map. Qed.

  Lemma run_entropy run :
    Forall (is_example r F net) run -> entropy (blocks_after r F run) <= entropy (start r F).
  Proof.
    induction 1 as [|[x y] past [Hx _] Hpast IH]; simpl; [lra|]. destruct is_kept; [|easy].
    rewrite (proj1 (same_regions _ _ (update_regions _ _))).
    eapply Rle_trans; [apply split_entropy|]; auto using run_state.
  Qed.

  Lemma dissect xs blocks : Forall (is_pattern F) xs -> state blocks ->
    state (fold_right (receive F) blocks xs) /\
      potential (fold_right (receive F) blocks xs) = potential blocks.
  Proof.
    intros Hxs Hstate. induction Hxs as [|x xs Hx _ [IH <-]]; simpl; auto using split_state, split_potential.
  Qed.

  Lemma neuron_progress old new least : state old -> state new -> least <= potential new - potential old ->
    forall xs ys, Forall (is_pattern F) (xs ++ ys) ->
    map place (fold_right (receive F) old xs) = map place (fold_right (receive F) new ys) ->
    D (fold_right (receive F) old xs) - D (fold_right (receive F) new ys) >= least.
  Proof.
    intros Hold Hnew Hleast xs ys [Hxs Hys]%Forall_app []%same_regions.
    destruct (dissect xs old), (dissect ys new); auto. rewrite !D_in_parts by auto. lra.
  Qed.

  Theorem all_inequalities past x y : Forall (is_example r F net) ((x, y) :: past) ->
    inequality_1 r F net past x y /\ inequality_2 r F net past x y /\ inequality_3_4 r F net past x y /\
    inequality_5 r F net past x y /\ inequality_6 r F net past x y.
  Proof.
    intros Hrun. pose proof (trial_progress _ _ _ Hrun) as Htrial. pose proof (run_progress _ Hrun) as Hsum.
    pose proof (run_state _ Hrun) as Hafter. pose proof (run_state _ (Forall_inv_tail Hrun)) as Hbefore.
    pose proof start_state as Hstart. pose proof (run_entropy _ Hrun). destruct (Forall_inv Hrun) as [Hx _].
    split; [now refine (neuron_progress _ _ _ _ _ _) | split; [now refine (neuron_progress _ _ _ _ _ _)|]].
    unfold inequality_3_4, inequality_5, inequality_6. cbn [blocks_after] in *.
    set (before := blocks_after r F past) in *.
    pose proof (split_state x before Hx Hbefore). pose proof (split_potential x before Hx Hbefore).
    pose proof (split_entropy x before Hx Hbefore).
    destruct (same_regions _ _ (update_regions y (receive F x before))).
    destruct is_kept; rewrite !D_in_parts by auto; lra.
  Qed.

  (** ** The most progress that a run can make *)

  Lemma u_holds_a_node A s : u A s <> 0 -> exists n, has_node F n /\ lies_in n A = true.
  Proof.
    intros (n & [Hn _]%net_nodes & Hterm)%Sum_nonzero. exists n.
    destruct lies_in; simpl in Hterm; [easy | lra].
  Qed.

  Lemma budget Λ blocks : spread r F shape Λ -> state blocks ->
    potential blocks - potential (start r F) <= l1_norm net / scale r * (Λ - 1) + U r / scale r.
  Proof.
    intros Hspread Hstate. pose proof (scale_pos r Hr). pose proof (U_pos r Hr).
    pose proof (whole_pos r F shape HF) as Hwhole. unfold spread in Hspread.
    set (whole := INR _ * _) in *. set (M := U r / scale r). assert (0 < M) by (unfold M; positive).
    assert (Htotal : forall blocks, state blocks ->
      l1_norm net / scale r = total r blocks (fun B s => u B s)).
    { intros others Hothers. rewrite <- (total_u others) by apply Hothers. field; lra. }
    assert (Hfirst : potential (start r F) = ln (M / whole) * (l1_norm net / scale r) - M).
    { unfold M at 2. rewrite <- start_mass, (Htotal _ start_state). unfold mass. one_total.
      apply total_ext. intros B s (A & <- & _)%in_map_iff. cbn [w place]. fold whole M. ring. }
    enough (potential blocks <= (ln (M / whole) + Λ - 1) * (l1_norm net / scale r)) by lra.
    rewrite (Htotal _ Hstate), total_scale. apply Sum_le. intros B HB. apply Sum_le. intros s Hs.
    assert (0 < w B s) by now apply Hstate. assert (0 < vol B) by now apply HF, Hstate.
    destruct (Req_dec (u B s) 0) as [-> | (n & Hn & Hin)%u_holds_a_node]; [nra|].
    specialize (Hspread B n (state_shape _ Hstate B HB) Hn Hin).
    assert (Hu : 0 <= u B s <= M).
    { split; [apply u_nonneg|]. apply Rle_trans with (l1_norm net / scale r).
      - rewrite (Htotal _ Hstate). apply (total_term r blocks (fun B s => u B s)); auto using u_nonneg.
      - apply Rmult_le_compat_r; [positive | apply Hnet]. }
    pose proof (x_ln_le _ _ Hu).
    pose proof (gibbs (u B s) (w B s * vol B) (proj1 Hu) ltac:(positive)) as Hgibbs.
    rewrite ln_mult in Hgibbs by auto. rewrite ln_div in Hspread |- * by auto. nra.
  Qed.

  Lemma expanded_bound Λ run : spread r F shape Λ -> Forall (is_example r F net) run ->
    L_A r F run <= b r / a r * L_u r net run + overhead r Λ.
  Proof.
    intros Hspread Hrun. pose proof (a_pos r Hr). pose proof (U_pos r Hr).
    pose proof (run_progress _ Hrun). pose proof (budget Λ _ Hspread (run_state _ Hrun)) as Hbudget.
    unfold overhead. set (most := if normalised r then _ else _).
    enough (a r * L_A r F run <= b r * L_u r net run + most).
    { apply Rmult_le_reg_l with (a r); auto. field_simplify; lra. }
    unfold most, scale in *. destruct (normalised r) in Hexpanded, Hbudget |- *.
    - rewrite Hexpanded in Hbudget by auto. replace (U r / U r) with 1 in Hbudget by (field; lra). lra.
    - assert (0 <= l1_norm net) by (apply Sum_nonneg; intros; positive). destruct Hnet as [Hsmall _].
      unfold Rmax. destruct Rle_dec; nra.
  Qed.
End Reduction.

(** A loss bound carries over to any network that has the same sums on the figure's patterns. *)
Lemma same_sums r F net net' run : (forall x, In x (map fst run) -> z_star net' x = z_star net x) ->
  Forall (is_example r F net) run -> Forall (is_example r F net') run /\ L_u r net' run = L_u r net run.
Proof.
  intros Hsame Hrun. unfold L_u. induction Hrun as [|[x y] past Hexample _ IH]; [easy|].
  destruct IH as [Hpast IH]; [intros; apply Hsame; now right|]. simpl in *.
  rewrite IH, Forall_cons_iff. simpl. now rewrite Hsame by auto.
Qed.

(** Lines (7) and (8), bounded. Two nodes that cancel bring the comparator's norm up to U. *)
Theorem bound_from_spread r F shape net Λ : sound r -> partitions F shape -> spread r F shape Λ ->
  loss_bound r F net (b r / a r) (overhead r Λ).
Proof.
  intros Hr HF Hspread Hnet run Hrun. destruct (normalised r) eqn:Hkind.
  2: apply (expanded_bound r F shape); auto; congruence.
  destruct (some_node _ _ HF) as (p & out & Hnode), Hnet as [Hsmall Hnodes].
  pose (spare := (U r - l1_norm net) / 2). pose (net' := Node spare p out :: Node (- spare) p out :: net).
  assert (Hnorm : l1_norm net' = U r) by (unfold l1_norm in *; simpl; unfold spare, l1_norm; by_cases).
  destruct (same_sums r F net net' run) as [Hrun' <-]; auto.
  { intros. unfold z_star. simpl. ring. }
  apply (expanded_bound r F shape); auto. split; [lra|].
  unfold normalised in Hkind. repeat constructor; auto; now destruct kind.
Qed.
