# Three decisions a case: alone, after the advice, and after its written explanation.
# The design is the ECG study of Campagner and colleagues (section 5.2). The cases are synthetic.
name: ecg
title: Reading the 12-lead ECG
readers: 21
synthetic: true
seed: 52
contact: study-team@example.org

consent: |
  This study asks how an AI's advice, and its reasons, change the reading of ECGs. It takes about half an hour.

  We store your answers and how long they took, under a pseudonym, and publish them only in that form.
  Taking part is voluntary. You can stop at any time, and have your answers deleted.

profile:
  - name: role
    text: What is your role?
    options:
      - {value: resident, label: Resident}
      - {value: specialist, label: Specialist}

instructions: |
  Each case is a resting ECG at 25 mm/s and 10 mm/mV. You choose its main diagnosis three times:

  1. **on your own**,
  2. after seeing the AI's diagnosis,
  3. after reading the AI's explanation, which you also rate.

  The AI can be wrong. The first case is for practice, and shows you the right answer afterwards.

tasks:
  - question: What is the main diagnosis?
    answer:
      type: choice
      options:
        - {value: normal, label: Normal ECG}
        - {value: atrial_fibrillation, label: Atrial fibrillation}
        - {value: atrial_flutter, label: Atrial flutter}
        - {value: first_degree_block, label: First-degree AV block}
        - {value: complete_block, label: Complete AV block}
        - {value: left_bundle_block, label: Left bundle branch block}
        - {value: right_bundle_block, label: Right bundle branch block}
        - {value: pre_excitation, label: Pre-excitation (WPW)}
        - {value: anterior_infarction, label: Anterior STEMI}
        - {value: inferior_infarction, label: Inferior STEMI}
    confidence: {levels: 6, low: Not at all sure, high: Completely sure}
    views: [{column: image, label: 12-lead ECG}]
    # The advice in cases.csv is right on 14 of the 20 cases, 70%.
    intermediate: true
    # The column `misleading` marks 8 of the 20 explanations, 40%. It reaches the exports and never a reader.
    explanations:
      - {kind: text, column: explanation, label: The AI's reasons, markdown: true}
    questions:
      final:
        - {name: clarity, text: 'How clear was the explanation?', type: scale, levels: 4, low: Not at all, high: Very}
        - {name: fit, text: 'How well did it fit the trace?', type: scale, levels: 4, low: Not at all, high: Very}
        - {name: usefulness, text: 'How useful was it?', type: scale, levels: 4, low: Not at all, high: Very}

debrief: |
  The traces were drawn by a program, and the advice and explanations were written beforehand: no AI read them.
  On purpose, 30% of the advice was wrong and 40% of the explanations were wrong or beside the point.
  Please do not take them as teaching material.

keep_columns: [misleading]  # published with the decisions

analysis:
  primary: accuracy_gain
  by: [role]
