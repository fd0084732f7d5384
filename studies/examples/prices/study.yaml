# A crowd study with no truth: the advice is the reader's own estimate, moved up or down. Three arms.
# The design is that of Scharowski and colleagues (section 4.2). The cases are synthetic.
name: prices
title: What would you ask for this flat?
readers: 380
synthetic: true
seed: 42
contact: study-team@example.org

open_link:
  parameter: PROLIFIC_PID
  completion_code: FLATS-4K7Q

consent: |
  This study asks how people set prices with the help of an AI. It takes about ten minutes. Some details of the
  study are explained only at its end.

  We store your answers and how long they took, under a pseudonym, and publish them only in that form.
  Taking part is voluntary. You can stop at any time, and have your answers deleted.

instructions: |
  Imagine that you sublet flats in the nearest large city. For each flat, **set a monthly rent**. The website's AI
  then suggests a rent, and you settle on your final one.

  A low rent finds a tenant sooner, and a high one earns more. The first flat is for practice.

before:
  - name: expectations
    title: Before you start
    questions:
      - name: certainty_before
        text: How certain are you that the AI can suggest a fitting rent?
        type: scale
        levels: 10
        low: Not at all
        high: Completely

tasks:
  - question: What monthly rent would you ask?
    answer: {type: number, unit: USD, min: 100, max: 10000}
    confidence: null
    views: [{column: image, label: Living room}]
    facts:
      - {column: size, label: Size}
      - {column: bedrooms, label: Bedrooms}
      - {column: bathrooms, label: Bathrooms}
      - {column: floor, label: Floor}
      - {column: lift, label: Lift}
      - {column: furnished, label: Furnished}
      - {column: transit, label: To public transport}
    advice: {source: relative, change: [0.1, 0.2]}  # up on three flats and down on three, drawn for each reader
    explanations:  # `{advice}` is `up` or `down`
      - {kind: features, column: 'features_{advice}', label: What moved the AI's rent away from yours}
      - {kind: counterfactual, column: 'counterfactual_{advice}', label: What would change the AI's rent, markdown: true}

arms:
  - {name: control, support: [AI]}
  - {name: feature_importance, explanations: [features]}
  - {name: counterfactual, explanations: [counterfactual]}

after:
  # These items are stand-ins written for this example, and have not been validated. They have the structure of the
  # Trust between People and Automation scale (Jian and colleagues, 2000), whose wording belongs to its authors.
  # For a real study, put that wording here, in the same order.
  - name: tpa
    title: Your view of the AI
    text: How far does each statement match your view?
    scale:
      levels: 7
      low: Not at all
      high: Fully
      items:
        - The AI tried to lead me astray.
        - The AI seemed to hide something from me.
        - I wondered whose interests the AI served.
        - I kept my guard up with the AI.
        - Following the AI would cost me money.
        - I expect the AI's next suggestion to be a good one.
        - Having the AI at hand put me at ease.
        - The AI dealt fairly with me.
        - I could count on the AI when it matters.
        - The AI did its job equally well on every flat.
        - I would let the AI price a flat of my own.
        - I have a good sense of how the AI behaves.
      subscales: {distrust: [1, 2, 3, 4, 5], trust: [6, 7, 8, 9, 10, 11, 12]}
      reversed: [1, 2, 3, 4, 5]
    questions:
      # `expect` makes a question an attention check.
      - {name: attention, text: 'To show that you are reading, choose 7.', type: scale, levels: 7, expect: [7]}
  - name: review
    title: Looking back
    questions:
      - name: certainty_after
        text: How certain are you that the AI can suggest a fitting rent?
        type: scale
        levels: 10
        low: Not at all
        high: Completely
      - {name: recalls_task, text: 'What did you set a price for?', options: [Selling a house, Subletting a flat],
         expect: [Subletting a flat]}
      - {name: recalls_adviser, text: 'Who suggested prices to you?', options: [An AI, A friend, An estate agent],
         expect: [An AI]}
  - name: demographics
    title: About you
    questions:
      - {name: age, text: 'How old are you?', type: number, unit: years, min: 18, max: 110}
      - {name: gender, text: 'What is your gender?', options: [Woman, Man, Another, Prefer not to say]}
      - name: education
        text: What is the highest education that you have completed?
        options: [School, Vocational training, Bachelor's degree, Master's degree or doctorate, Prefer not to say]

debrief: |
  There was no AI. Each suggestion was your own rent, raised or lowered by 10 to 20% at random, and any reasons were
  written beforehand. We could not tell you earlier, because we study how far people follow advice that they take
  for an AI's. The flats were drawn by a program, and have no true rent.

analysis:
  by: [arm]
  exclude: {failed_checks: 1}
  options: {extreme_woa: reader}  # a weight of advice at or beyond -1 or 2 leaves the whole reader out
