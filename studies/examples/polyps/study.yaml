# Unaided and aided reads of the same clips, in separate sittings with a washout between them.
# The design is that of Reverberi and colleagues (supplement, section B.2). The cases are synthetic.
name: polyps
title: Optical diagnosis of colorectal polyps
readers: 21
synthetic: true
seed: 2
contact: study-team@example.org

consent: |
  This study asks how an AI device changes the optical diagnosis of colorectal polyps. It has twelve sittings of
  84 clips, spread over about two months.

  We store your answers, how long they took and which frames you watched, under a pseudonym, and publish them only in
  that form. Taking part is voluntary. You can stop at any time, and have your answers deleted.

profile:
  - name: expertise
    text: How much experience of colonoscopy do you have?
    options:
      - {value: expert, label: 'More than five years, with optical diagnosis'}
      - {value: non-expert, label: Less than that}

instructions: |
  Each clip shows one polyp in white light. Play, pause and step through it as you like, then classify the polyp.

  - In some sittings you are **on your own**. A green box points out the polyp at the start of the clip.
  - In the others an **AI device** labels it frame by frame: *adenoma*, *non-adenoma*, or *no prediction* where it is
    unsure. The device can be wrong.

  Some sittings open only two weeks after an earlier one. Your link then shows when to come back.

tasks:
  - question: What is this polyp?
    answer:
      type: choice
      options:
        - {value: adenoma, label: Adenoma}
        - {value: hyperplastic, label: Hyperplastic, counts_as: non-adenoma}
        - {value: serrated, label: Sessile serrated lesion, counts_as: non-adenoma}
        - {value: carcinoma, label: Carcinoma, counts_as: adenoma}
      uncertain: true  # the fifth answer, with which no confidence is asked
      positive: adenoma
    confidence: {levels: 4, labels: [Very low, Low, High, Very high]}
    views: [clip]
    # In cases.csv, `advice` is `uncertain` where the device abstained, and `advice_frames` has its label on each frame.
    advice: {media: aided_clip, in_words: false}
    questions:
      final:
        - name: perceived_advice
          text: What did the AI say?
          options:
            - {value: adenoma, label: Adenoma}
            - {value: non-adenoma, label: Non-adenoma}
            - {value: uncertain, label: It made no prediction}
            - {value: unnoticed, label: 'I am not sure, or did not notice', counts_as: uncertain}
        - name: perceived_advice_confidence
          text: How confident did the AI seem?
          type: scale
          levels: 4
          labels: [Very low, Low, High, Very high]
          show_if: {question: perceived_advice, is_not: [unnoticed]}
    order: listed  # one stored list for each reader
    order_lists: [list_1, list_2, list_3, list_4, list_5, list_6, list_7, list_8, list_9, list_10, list_11,
                  list_12, list_13, list_14, list_15, list_16, list_17, list_18, list_19, list_20, list_21]

arms:
  - {name: all, flow: separate}

schedule:
  # Batches 1-3 unaided, 1-3 aided, 4-6 unaided, 4-6 aided.
  batches: 6
  batches_per_round: 3
  washout_days: 14

debrief: |
  The clips were drawn by a program, and many cases showed the same one. No AI watched them: the labels were set
  beforehand, and some were wrong on purpose.

keep_columns: [histology]  # published with the decisions

analysis:
  primary: influence_or
  safety_margin: 0.3
  by: [expertise]
  options: {use_perceived_advice: true, time_limit: 150}
