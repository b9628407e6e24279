(** A program that runs the figures on rational data, with intervals for the weights, and the proof
    that its intervals hold the true values. Errata.v and the goals made from fixtures use it. *)
From AKMW Require Export Enclosures Losses.

Lemma Forall2_map {X Y X' Y'} (P : X -> Y -> Prop) (P' : X' -> Y' -> Prop) g k l m :
  Forall2 P l m -> (forall x y, P x y -> P' (g x) (k y)) -> Forall2 P' (map g l) (map k m).
Proof. intros H HP. induction H; simpl; auto. Qed.

Lemma Forall2_of_one {Z X Y} (P : X -> Y -> Prop) g k (l : list Z) :
  (forall z, P (g z) (k z)) -> Forall2 P (map g l) (map k l).
Proof. intros H. induction l; simpl; auto. Qed.

(** ** The figures, on rationals *)

Record q_region := QRegion { q_projection : list nat; q_cuts : list (list Q * bool); q_vol : Q }.
Definition real_region A := Region (q_projection A) (real_cuts (q_cuts A)) (Q2R (q_vol A)).
Definition real_part (part : q_region * Q) := (real_region (fst part), Q2R (snd part)).
Record q_figure := QFigure { q_first : list q_region; q_parts : list Q -> q_region -> list (q_region * Q) }.
Definition computes QF F := first F = map real_region (q_first QF) /\
  forall x A, parts F (map Q2R x) (real_region A) = map real_part (q_parts QF x A).

Definition q_project p (x : list Q) := map (fun i => nth i x 0%Q) p.
Definition q_bit (o : bool) := if o then 1%Q else 0%Q.

Lemma project_real p x : project p (map Q2R x) = map Q2R (q_project p x).
Proof. unfold q_project. rewrite map_map. apply map_ext. intros. now rewrite <- (map_nth Q2R), Q2R_Z. Qed.

Lemma bit_real o : bit o = Q2R (q_bit o).
Proof. destruct o; symmetry; apply Q2R_Z. Qed.

Definition q_figure2 k := QFigure (map (fun i => QRegion [i] [] 1) (seq 0 k))
  (fun x A => [(A, hd 0%Q (q_project (q_projection A) x))]).

Lemma computes_figure2 k : computes (q_figure2 k) (figure2 k).
Proof.
  split; simpl.
  - rewrite map_map. unfold real_region. simpl. now rewrite Q2R_Z.
  - intros x A. rewrite project_real. unfold real_part. destruct q_project; simpl; now rewrite ?Q2R_Z.
Qed.

Definition q_polyhedron C p cuts := QRegion p cuts (plane_volume C cuts).
Definition q_figure3 N C := QFigure (map (fun p => q_polyhedron C p []) (projections N 1))
  (fun x A =>
     let half o := (q_polyhedron C (q_projection A) ((q_project (q_projection A) x, o) :: q_cuts A),
       q_bit o) in
     filter (fun part => negb (Qle_bool (q_vol (fst part)) 0)) [half false; half true]).

Lemma computes_figure3 N P C : 0 <= Q2R C -> computes (q_figure3 N C) (figure3 N 1 P (Q2R C)).
Proof.
  intros HC.
  assert (Hreal : forall p cuts, polyhedron 1 (Q2R C) p (real_cuts cuts)
    = real_region (q_polyhedron C p cuts)).
  { intros. unfold polyhedron. now rewrite plane_volume_is_the_volume. }
  split; cbn [first parts figure3 figure3_against q_first q_parts q_figure3].
  - rewrite map_map. apply map_ext. intros p. apply (Hreal p []).
  - intros x A. unfold halves. cbn [projection cuts real_region]. rewrite project_real, !bit_real.
    change ((map Q2R ?z, ?o) :: real_cuts ?rest) with (real_cuts ((z, o) :: rest)). rewrite !Hreal.
    cbn [filter fst]. rewrite !Qleb_real, Q2R_Z. cbn [vol real_region]. now compare.
Qed.

Definition q_polyhedra N C :=
  fold_right (fun x => flat_map (fun A => map fst (q_parts (q_figure3 N C) x A))) (q_first (q_figure3 N C)).

Lemma computes_polyhedra N C xs : 0 <= Q2R C ->
  polyhedra N 1 (Q2R C) (map (map Q2R) xs) = map real_region (q_polyhedra N C xs).
Proof.
  intros [Hfirst Hparts]%(computes_figure3 N 1). induction xs as [|x xs IH]; [easy|].
  unfold polyhedra, q_polyhedra in *. cbn [map fold_right].
  rewrite IH, !flat_map_concat_map, concat_map, !map_map.
  f_equal. apply map_ext. intros A. now rewrite (Hparts x A : halves _ _ _ _ = _), !map_map.
Qed.

Fixpoint all2 {X Y} (test : X -> Y -> bool) l m :=
  match l, m with [], [] => true | x :: l, y :: m => test x y && all2 test l m | _, _ => false end.

Lemma same_real z : forall z', same Req_EM_T (map Q2R z) (map Q2R z') = all2 Qeq_bool z z'.
Proof.
  induction z as [|q z IH]; intros [|q' z']; try easy. cbn [map all2]. rewrite <- IH, Qeqb_real.
  destruct (same_spec Req_EM_T (map Q2R z) (map Q2R z')),
    (same_spec Req_EM_T (Q2R q :: map Q2R z) (Q2R q' :: map Q2R z')); compare; simpl; congruence.
Qed.

Definition q_lookahead N C xs :=
  QFigure (map (fun A => QRegion (q_projection A) (q_cuts A) 1) (q_polyhedra N C xs))
  (fun x A => [(A, q_bit (existsb (fun '(z, o) => o && all2 Qeq_bool z (q_project (q_projection A) x))
    (q_cuts A)))]).

Lemma computes_lookahead N C xs :
  0 <= Q2R C -> computes (q_lookahead N C xs) (lookahead N 1 (Q2R C) (map (map Q2R) xs)).
Proof.
  intros HC. split; simpl.
  - rewrite computes_polyhedra, !map_map by auto. unfold real_region. simpl. now rewrite Q2R_Z.
  - intros x A. unfold real_part. simpl. rewrite project_real, bit_real. do 4 f_equal.
    induction (q_cuts A) as [|[z o] rest IH]; simpl; now rewrite ?same_real, ?IH.
Qed.

(** ** The rules, on rationals. [q_rate] is η, or Winnow's α. *)

Inductive transfer_name := Logistic | Identity | Tanh | Arctan | Threshold.
Definition named name :=
  match name with Logistic => logistic | Identity => identity | Tanh => hyperbolic | Arctan => arctan
    | Threshold => threshold end.
Record q_rule := QRule { q_kind : variant; q_transfer : transfer_name; q_U : Q; q_rate : Q }.
Definition describes qr r := kind r = q_kind qr /\ top r = named (q_transfer qr) /\ U r = Q2R (q_U qr) /\
  eta r = match q_kind qr with Gradient => Q2R (q_rate qr) | _ => ln (Q2R (q_rate qr)) end.

Record i_block := IBlock { i_place :> q_region; i_h : Q; i_plus : I.type; i_minus : I.type }.
Definition i_w B s := match s with Plus => i_plus B | Minus => i_minus B end.
Definition holds (IB : i_block) (B : block) :=
  place B = real_region IB /\ h B = Q2R (i_h IB) /\ forall s, encloses (i_w IB s) (w B s).
Definition real_run := map (fun '((x, y) : list Q * Q) => (map Q2R x, Q2R y) : example).

Declare Scope interval_scope.

Section Program.
  Variables (bits : Z) (qr : q_rule) (QF : q_figure).
  Local Infix "+" := (I.add bits) : interval_scope.
  Local Infix "-" := (I.sub bits) : interval_scope.
  Local Infix "*" := (I.mul bits) : interval_scope.
  Local Infix "/" := (I.div bits) : interval_scope.
  Local Notation "# k" := (I.fromZ bits k) (at level 1) : interval_scope.
  Local Notation "$ q" := (of_Q bits q) (at level 10) : interval_scope.
  Local Open Scope interval_scope.

  Definition i_sum {X} (items : list X) g := fold_right (fun item sum => g item + sum) #0 items.
  Definition i_signs := match q_kind qr with Monotone => [Plus] | _ => [Plus; Minus] end.
  Definition i_normalised := match q_kind qr with Gradient | Normalised => true | _ => false end.
  Definition i_scale := if i_normalised then $ (q_U qr) else #1.
  Definition i_total (blocks : list i_block) g := i_sum blocks (fun B => i_sum i_signs (g B)).
  Definition i_eta := match q_kind qr with Gradient => $ (q_rate qr) | _ => I.ln bits ($ (q_rate qr)) end.
  Definition i_signum s := match s with Plus => #1 | Minus => #(-1) end.
  Definition i_logistic z := #1 / (#1 + I.exp bits (I.neg z)).
  Definition i_phi z :=
    match q_transfer qr with
    | Logistic => i_logistic z | Identity => z | Tanh => #2 * i_logistic (#2 * z) - #1
    | Arctan => I.atan bits z
    | Threshold => match order bits z #1 with Some Lt => #0 | Some _ => #1 | None => I.nai end
    end.

  Definition i_start :=
    let w1 := ($ (q_U qr)) / i_scale / (i_sum i_signs (fun _ => #1) * i_sum (q_first QF)
      (fun A => $ (q_vol A))) in
    map (fun A => IBlock A 0 w1 w1) (q_first QF).
  Definition i_receive x (blocks : list i_block) :=
    flat_map (fun B : i_block =>
      map (fun part => IBlock (fst part) (snd part) (i_plus B) (i_minus B)) (q_parts QF x B)) blocks.
  Definition i_predict blocks :=
    i_phi (i_scale * i_total blocks (fun B s => i_signum s * i_w B s * ($ (q_vol B)) * ($ (i_h B)))).
  (** exp(t·h). Most outputs are 0 or 1, so exp(t) is computed once. *)
  Definition i_factor t exp_t o :=
    if Qeq_bool o 0 then #1 else if Qeq_bool o 1 then exp_t else I.exp bits (t * ($ o)).
  Definition i_multiply t (blocks : list i_block) :=
    let exp_t := I.exp bits t in
    map (fun B : i_block => let factor := i_factor t exp_t (i_h B) in
           IBlock B (i_h B) (i_plus B * factor) (i_minus B / factor)) blocks.
  Definition i_normalise v :=
    let normaliser := if i_normalised then i_total v (fun B s => i_w B s * ($ (q_vol B))) else #1 in
    map (fun B : i_block => IBlock B (i_h B) (i_plus B / normaliser) (i_minus B / normaliser)) v.
  Definition i_is_kept y p :=
    match q_kind qr, order bits ($ y) p with
    | Gradient, _ | _, Some (Lt | Gt) => Some true | _, Some Eq => Some false | _, None => None
    end.
  (** The prediction and the new blocks, unless the intervals are too wide to tell a mistake. *)
  Definition i_trial blocks x y :=
    let split := i_receive x blocks in let p := i_predict split in
    option_map (fun kept :
      bool => (p, if kept then i_normalise (i_multiply (i_eta * (($ y) - p)) split) else blocks))
      (i_is_kept y p).

  (** Only the two losses that the errata sum. They do not feed back, so few bits will do. *)
  Definition i_loss y p :=
    match q_transfer qr, order bits y p with
    | Logistic, _ => y * I.ln 30%Z (y / p) + (#1 - y) * I.ln 30%Z ((#1 - y) / (#1 - p))
    | Threshold, Some Eq => #1 - #1 | Threshold, Some _ => #1 - #0
    | _, _ => I.nai
    end.
  Fixpoint i_run run :=
    match run with
    | [] => Some (i_start, #0)
    | (x, y) :: past =>
        match i_run past with
        | Some (blocks, loss) =>
          option_map (fun '(p, blocks) => (blocks, i_loss ($ y) p + loss)) (i_trial blocks x y)
        | None => None
        end
    end.
  Definition i_L_A run := match i_run run with Some (_, loss) => loss | None => I.nai end.
  Local Close Scope interval_scope.

  Variables (r : rule) (F : figure).
  Hypothesis (Hr : describes qr r) (HF : computes QF F).

  Lemma encloses_sum {X Y} (P : X -> Y -> Prop) l m g k :
    Forall2 P l m -> (forall x y, P x y -> encloses (g x) (k y)) -> encloses (i_sum l g) (Sum m k).
  Proof. intros H Hterms. induction H as [|x y l m ?%Hterms]; simpl; enclose bits. Qed.

  Lemma encloses_over_signs g k :
    (forall s, encloses (g s) (k s)) -> encloses (i_sum i_signs g) (Sum (signs r) k).
  Proof.
    intros H. apply (encloses_sum eq); [|now intros s ? <-].
    unfold signs, i_signs. rewrite (proj1 Hr). destruct (q_kind qr); auto.
  Qed.

  Lemma encloses_total blocks real g k : Forall2 holds blocks real ->
    (forall IB B s, holds IB B -> encloses (g IB s) (k B s)) -> encloses (i_total blocks g) (total r real k).
  Proof. intros H Hterms. apply (encloses_sum holds); auto using encloses_over_signs. Qed.

  Lemma same_normalised : normalised r = i_normalised.
  Proof. unfold normalised. now rewrite (proj1 Hr). Qed.

  Lemma encloses_scale : encloses i_scale (scale r).
  Proof.
    unfold scale, i_scale. rewrite same_normalised, (proj1 (proj2 (proj2 Hr))).
    destruct i_normalised; enclose bits.
  Qed.

  Lemma encloses_phi i z : encloses i z -> encloses (i_phi i) (phi r z).
  Proof.
    intros Hz. rewrite (proj1 (proj2 Hr)). unfold i_phi, i_logistic.
    destruct (q_transfer qr); cbn [named phi hyperbolic]; rewrite ?tanh_logistic;
      cbn [phi logistic identity arctan threshold]; try enclose bits.
    pose proof (order_correct bits _ _ z 1 Hz (I.fromZ_correct bits 1)).
    destruct order as [[]|]; [..|apply encloses_anything]; compare; try lra; enclose bits.
  Qed.

  Lemma holds_start : Forall2 holds i_start (start r F).
  Proof.
    unfold start, i_start. rewrite (proj1 HF), map_map, Sum_map, (proj1 (proj2 (proj2 Hr))).
    apply Forall2_of_one. intros A. split; [easy | split; [symmetry; apply Q2R_Z|]].
    pose proof encloses_scale.
    assert (Hcount : encloses (i_sum i_signs (fun _ => I.fromZ bits 1)) (Sum (signs r) (fun _ => 1))).
    { apply encloses_over_signs. intros. enclose bits. }
    rewrite Sum_const, Rmult_1_r in Hcount.
    assert (encloses (i_sum (q_first QF) (fun A => of_Q bits (q_vol A)))
      (Sum (q_first QF) (fun A => vol (real_region A)))).
    { induction (q_first QF); cbn [i_sum fold_right Sum vol real_region]; enclose bits. }
    intros []; cbn [i_w i_plus i_minus w]; enclose bits.
  Qed.

  Lemma holds_receive x blocks real : Forall2 holds blocks real ->
    Forall2 holds (i_receive x blocks) (receive F (map Q2R x) real).
  Proof.
    induction 1 as [|IB B ? ? (Hplace & _ & Hw)]; [constructor|]. apply Forall2_app; [|easy].
    rewrite Hplace, (proj2 HF), map_map. now apply Forall2_of_one.
  Qed.

  Lemma encloses_predict blocks real :
    Forall2 holds blocks real -> encloses (i_predict blocks) (predict r real).
  Proof.
    intros H. apply encloses_phi, J.mul_correct; [apply encloses_scale|]. apply encloses_total; auto.
    intros IB B s (-> & -> & Hw). specialize (Hw s).
    destruct s; cbn [i_signum signum vol real_region]; enclose bits.
  Qed.

  Lemma holds_multiply i t blocks real : encloses i t -> Forall2 holds blocks real ->
    Forall2 holds (i_multiply i blocks)
      (map (fun B : block => Block B (h B) (fun s => w B s * exp (s * t * h B))) real).
  Proof.
    intros Ht H. apply (Forall2_map holds); auto. intros IB B (Hplace & Hh & Hw). do 2 (split; [easy|]).
    assert (encloses (i_factor i (I.exp bits i) (i_h IB)) (exp (t * h B))).
    { unfold i_factor. rewrite Hh, !Qeqb_real, !Q2R_Z.
      destruct (Reqb_spec (Q2R (i_h IB)) 0) as [->|]; [rewrite Rmult_0_r, exp_0; enclose bits|].
      destruct (Reqb_spec (Q2R (i_h IB)) 1) as [->|]; [rewrite Rmult_1_r|]; enclose bits. }
    intros s. specialize (Hw s). destruct s; cbn [i_w i_plus i_minus w signum] in *.
    - rewrite Rmult_1_l. enclose bits.
    - replace (-1 * t * h B) with (- (t * h B)) by ring. rewrite exp_Ropp. now apply J.div_correct.
  Qed.

  Lemma holds_update y blocks real : Forall2 holds blocks real ->
    Forall2 holds (i_normalise (i_multiply (I.mul bits i_eta (I.sub bits (of_Q bits y)
      (i_predict blocks))) blocks))
      (update r (Q2R y) real).
  Proof.
    intros H. pose proof (encloses_predict _ _ H). unfold update. set (t := eta r * _).
    set (i := I.mul _ _ _).
    assert (Ht : encloses i t).
    { unfold i, t, i_eta. rewrite (proj2 (proj2 (proj2 Hr))). destruct (q_kind qr); enclose bits. }
    pose proof (holds_multiply i t _ _ Ht H) as Hv. unfold i_normalise. rewrite same_normalised.
    set (i_sum := if i_normalised then i_total _ _ else _).
    set (sum := if i_normalised then total _ _ _ else _).
    assert (Hsum : encloses i_sum sum).
    { unfold i_sum, sum. destruct i_normalised; [|enclose bits].
      pose proof (encloses_total _ _ (fun B s => I.mul bits (i_w B s) (of_Q bits (q_vol B)))
        (fun B s => w B s * vol B) Hv)
        as Htotal.
      unfold total in Htotal. rewrite Sum_map in Htotal. apply Htotal.
      intros IB B s (-> & _ & Hw). apply J.mul_correct; [apply Hw | apply encloses_Q]. }
    rewrite <- (map_map (fun B : block => Block B (h B) (fun s => w B s * exp (s * t * h B)))
                        (fun B : block => Block B (h B) (fun s => w B s / sum))).
    apply (Forall2_map holds); auto. intros IB B (Hplace & Hh & Hw). do 2 (split; [easy|]).
    intros s. specialize (Hw s). destruct s; now apply J.div_correct.
  Qed.

  Theorem i_trial_correct blocks past x y p blocks' :
    Forall2 holds blocks (blocks_after r F past) -> i_trial blocks x y = Some (p, blocks') ->
    encloses p (prediction r F past (map Q2R x)) /\
      Forall2 holds blocks' (blocks_after r F ((map Q2R x, Q2R y) :: past)).
  Proof.
    intros H. pose proof (holds_receive x _ _ H) as Hsplit. pose proof (encloses_predict _ _ Hsplit) as Hp.
    unfold i_trial. destruct i_is_kept as [kept|] eqn:Hkept; [|easy]. intros [= <- <-]. split; [easy|].
    cbn [blocks_after]. replace (is_kept _ _ _) with kept; [destruct kept; [now apply holds_update | easy]|].
    pose proof (order_correct bits _ _ _ _ (encloses_Q bits y) Hp). unfold is_kept, i_is_kept in *.
    rewrite (proj1 Hr).
    destruct (q_kind qr), order as [[]|]; try easy; injection Hkept as <-; compare; (easy || lra).
  Qed.

  Lemma encloses_loss i j y p : encloses i y -> encloses j p -> encloses (i_loss i j) (L r y p).
  Proof.
    intros Hy Hp. rewrite (proj1 (proj2 Hr)). unfold i_loss. pose proof (order_correct bits _ _ _ _ Hy Hp).
    destruct (q_transfer qr); try apply encloses_anything; cbn [named L logistic threshold].
    - assert (Hln : forall i x, encloses i x -> encloses (I.ln 30%Z i) (ln x)) by apply J.ln_correct.
      assert (encloses (I.ln 30%Z (I.div bits i j)) (ln (y / p))) by (apply Hln; enclose bits).
      eassert (encloses _ (ln ((1 - y) / (1 - p)))) by (apply Hln; enclose bits).
      unfold entropic. enclose bits.
    - destruct order as [[]|]; [..|apply encloses_anything]; compare; try lra; enclose bits.
  Qed.

  Theorem i_run_correct run : forall blocks loss, i_run run = Some (blocks, loss) ->
    Forall2 holds blocks (blocks_after r F (real_run run)) /\ encloses loss (L_A r F (real_run run)).
  Proof.
    induction run as [|[x y] past IH]; cbn [i_run].
    { intros ? ? [= <- <-]. split; [apply holds_start | apply I.fromZ_correct]. }
    destruct (i_run past) as [[old lost]|]; [|easy]. destruct (IH old lost eq_refl) as [Hold Hlost].
    destruct i_trial as [[p new]|] eqn:Htrial; [|easy]. intros ? ? [= <- <-].
    destruct (i_trial_correct _ _ _ _ _ _ Hold Htrial). split; [easy|].
    apply J.add_correct; [apply encloses_loss; [apply encloses_Q | easy] | easy].
  Qed.

  Theorem encloses_L_A run : encloses (i_L_A run) (L_A r F (real_run run)).
  Proof.
    unfold i_L_A. destruct i_run as [[blocks loss]|] eqn:Hrun; [|apply encloses_anything].
    exact (proj2 (i_run_correct _ _ _ Hrun)).
  Qed.
End Program.

(** Proves [describes] for numbers. *)
Ltac same_rule := unfold describes, Q2R; cbn - [pow]; repeat split; try (apply (f_equal ln)); field.
