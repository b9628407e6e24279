(** What it means for a fixture of the package to agree with Statements.v, and a program that decides it.
    goals.py writes one such claim for each fixture. *)
From AKMW Require Export Evaluate.

(** A fixture's numbers, as docs/fixtures.md describes them. Its trials are listed with the latest first. *)
Record stored_block := StoredBlock
  { stored_inputs : list nat; stored_label : list bool; stored_volume : Q; stored_plus : Q; stored_minus :
      Q }.
Record stored_trial := StoredTrial
  { stored_x : list Q; stored_y : Q; stored_prediction : Q; stored_blocks : list stored_block }.

(** Predictions and weights are correctly rounded to 30 places. Volumes are exact. *)
Definition half_a_digit := 5 # 10 ^ 31.
Definition rounds_to v q := Rabs (v - Q2R q) < Q2R half_a_digit.
Definition block_agrees r (B : block) stored :=
  projection B = stored_inputs stored /\ rev (map snd (cuts B)) = stored_label stored /\
  vol B = Q2R (stored_volume stored) /\ rounds_to (w B Plus * vol B) (stored_plus stored) /\
  rounds_to (match kind r with Monotone => 0 | _ => w B Minus * vol B end) (stored_minus stored).
Definition run_of trials := map (fun t => (map Q2R (stored_x t), Q2R (stored_y t))) trials.
Fixpoint agrees r F trials : Prop :=
  match trials with
  | [] => True
  | t :: past => agrees r F past /\
      rounds_to (prediction r F (run_of past) (map Q2R (stored_x t))) (stored_prediction t) /\
      Forall2 (block_agrees r) (blocks_after r F (run_of trials)) (stored_blocks t)
  end.

(** A batch fixture has one such prediction for each τ. *)
Definition predicts r F run x q := rounds_to (prediction r F (real_run run) (map Q2R x)) q.

Lemma all2_eq {X} (test : X -> X -> bool) l : (forall x y, test x y = true -> x = y) ->
  forall m, all2 test l m = true -> l = m.
Proof. intros H. induction l as [|x l IH]; intros [|y m]; try easy. now intros [->%H ->%IH]%andb_prop. Qed.

Section Program.
  Variables (bits : Z) (qr : q_rule) (QF : q_figure).

  Definition i_rounds_to i q :=
    match order bits (I.abs (I.sub bits i (of_Q bits q))) (of_Q bits half_a_digit)
      with Some Lt => true | _ => false end.
  Definition i_block_agrees (B : i_block) stored :=
    let total s := I.mul bits (i_w B s) (of_Q bits (q_vol B)) in
    all2 Nat.eqb (q_projection B) (stored_inputs stored) &&
      all2 eqb (rev (map snd (q_cuts B))) (stored_label stored) &&
    Qeq_bool (q_vol B) (stored_volume stored) && i_rounds_to (total Plus) (stored_plus stored) &&
    i_rounds_to (match q_kind qr with Monotone => I.fromZ bits 0 | _ => total Minus end)
      (stored_minus stored).
  (** The last blocks, if every trial agrees. *)
  Fixpoint replay trials :=
    match trials with
    | [] => Some (i_start bits qr QF)
    | t :: past =>
        match option_map (fun blocks => i_trial bits qr QF blocks (stored_x t) (stored_y t))
          (replay past) with
        | Some (Some (p, blocks)) =>
            if i_rounds_to p (stored_prediction t) &&
              all2 i_block_agrees blocks (stored_blocks t) then Some blocks else None
        | _ => None
        end
    end.
  Definition every_trial_agrees trials := if replay trials then true else false.
  Definition i_predicts run x q :=
    match i_run bits qr QF run with
    | Some (blocks, _) => i_rounds_to (i_predict bits qr (i_receive QF x blocks)) q
    | None => false
    end.

  Variables (r : rule) (F : figure).
  Hypothesis (Hr : describes qr r) (HF : computes QF F).

  Lemma i_rounds_to_correct i v q : i_rounds_to i q = true -> encloses i v -> rounds_to v q.
  Proof.
    unfold i_rounds_to. destruct order as [[]|] eqn:Horder; try easy. intros _ Hv.
    refine (less_by_intervals _ _ _ _ _ _ _ Horder); enclose bits.
  Qed.

  Theorem predicts_by_replay run x q : i_predicts run x q = true -> predicts r F run x q.
  Proof.
    unfold i_predicts. destruct i_run as [[blocks loss]|] eqn:Hrun; [|easy]. intros Hrounds.
    apply (i_rounds_to_correct _ _ _ Hrounds), (encloses_predict bits qr QF r F Hr HF),
      (holds_receive bits qr QF r F Hr HF).
    exact (proj1 (i_run_correct _ _ _ r F Hr HF _ _ _ Hrun)).
  Qed.

  Lemma i_block_agrees_correct IB B stored :
    holds IB B -> i_block_agrees IB stored = true -> block_agrees r B stored.
  Proof.
    intros (Hplace & _ & Hw). unfold i_block_agrees, block_agrees. rewrite !andb_true_iff, Hplace, (proj1 Hr).
    intros [[[[Hinputs Hlabel] Hvolume] Hplus] Hminus]. pose proof (Hw Plus). pose proof (Hw Minus).
    cbn [projection cuts vol real_region]. repeat split.
    - apply (all2_eq Nat.eqb); [apply Nat.eqb_eq | easy].
    - rewrite <- (all2_eq _ _ eqb_prop _ Hlabel). unfold real_cuts. rewrite map_map. f_equal. apply map_ext.
      now intros [].
    - now apply Qeq_eqR, Qeq_bool_iff.
    - apply (i_rounds_to_correct _ _ _ Hplus). enclose bits.
    - apply (i_rounds_to_correct _ _ _ Hminus). destruct (q_kind qr); enclose bits.
  Qed.

  Theorem agrees_by_replay trials : every_trial_agrees trials = true -> agrees r F trials.
  Proof.
    unfold every_trial_agrees.
    enough (H : forall blocks, replay trials = Some blocks ->
      agrees r F trials /\ Forall2 holds blocks (blocks_after r F (run_of trials))).
    { destruct replay as [blocks|]; [intros _; now apply (H blocks) | easy]. }
    induction trials as [|t past IH]; cbn [replay]; [intros ? [= <-]; split; [easy | now apply holds_start]|].
    destruct (replay past) as [old|]; [|easy]. destruct (IH old eq_refl) as [Hpast Hold]. cbn [option_map].
    destruct i_trial as [[p new]|] eqn:Htrial; [|easy].
    destruct (i_trial_correct _ _ _ r F Hr HF _ _ _ _ _ _ Hold Htrial) as [Hp Hnew].
    destruct (_ && _) eqn:Htests; [|easy]. apply andb_prop in Htests as [Hprediction Hblocks].
    intros ? [= <-]. split; [|easy]. split; [easy | split; [now apply (i_rounds_to_correct p)|]].
    change (_ :: run_of past) with (run_of (t :: past)) in Hnew. clear Htrial. revert Hblocks.
    generalize (stored_blocks t).
    induction Hnew as [|IB B ? ? Hholds _ IHnew]; intros [|stored rest]; try easy.
    intros [? ?]%andb_prop. constructor; eauto using i_block_agrees_correct.
  Qed.
End Program.

(** Proves [agrees] or [predicts], where [qr] has the fixture's own settings, its rate among them. *)
Ltac by_replay bits qr :=
  lazymatch goal with
  | |- agrees _ (figure2 _) _ => eapply (agrees_by_replay bits qr); [|apply computes_figure2|]
  | |- agrees _ _ _ => eapply (agrees_by_replay bits qr); [|apply computes_figure3; rewrite Q2R_Z; lra|]
  | |- predicts _ _ _ _ _ => eapply (predicts_by_replay bits qr);
    [|apply computes_lookahead; rewrite Q2R_Z; lra|]
  end; [same_rule | vm_compute; reflexivity].

(** Proves claims about a rule's numbers: exact ones by algebra, and the others by intervals. *)
Ltac by_numbers :=
  unfold overhead, inputs_Λ, factor_3_2, ℓ, paper_C, least_volume; rewrite ?INR_IZR_INZ;
  repeat match goal with |- context [Z.of_nat ?n] => let k :=
    eval vm_compute in (Z.of_nat n) in change (Z.of_nat n) with k end;
  cbn - [pow]; rewrite ?Rmax_right by (apply Rlt_le; by_intervals 40%Z);
  repeat apply conj; lazymatch goal with
  | |- _ < _ => by_intervals 90%Z
  | |- ln _ = ln _ => apply f_equal; field
  | |- _ => lra || field
  end.

(** Proves bounds on a loss, in the form that Losses.v shows it to have. *)
Ltac by_losses :=
  rewrite ?(hyperbolic_loss : forall y z, L hyperbolic y (phi hyperbolic z) = _),
    ?(arctan_loss : forall y z, _ -> L arctan y (phi arctan z) = _) by (pose proof PI2_3_2; simpl; lra);
  cbn [L phi logistic identity threshold]; unfold entropic; compare; try (exfalso; lra); split;
    by_intervals 90%Z.
