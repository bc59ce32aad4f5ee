# What `inquest run` and the Python client see of a command.
schema: inquest.rules/v1
rules:
  - id: run.failed
    title: 'The command failed'
    role: consequence
    kind: exit
    cause: no_evidence
    detector: true
    explanation: 'It ended with an error status. Its own output should say why.'
    source: 'inquest run'

  - id: run.not_started
    title: 'The command could not be started'
    role: cause
    kind: specific
    cause: exception
    detector: true
    explanation: 'It is not in PATH, or it is not executable.'
    source: 'inquest run'

  - id: run.finished
    title: 'The command finished'
    role: context
    kind: finish
    detector: true
    explanation: 'Every part of the run ended with status 0.'
    source: 'inquest run'

  - id: run.interrupted
    title: 'Interrupted'
    role: cause
    kind: ending
    cause: cancelled
    detector: true
    explanation: 'The command got SIGINT, which is nearly always a person pressing Ctrl-C.'
    source: 'inquest run'

  - id: run.vanished
    title: 'The run went silent'
    role: cause
    kind: crash
    cause: killed
    detector: true
    explanation: >-
      Its recording stops with no exit status. It was killed or crashed with no chance to say so, or its machine went
      down or out of reach.
    source: 'inquest run'

  - id: run.stalled
    title: 'The run stopped making progress'
    role: consequence
    kind: timeout
    cause: stalled
    detector: true
    explanation: >-
      Its processes were alive, and showed no step and no output for far longer than any earlier pause. If Python
      buffers its output, it may only seem so.
    advice:
      - text: 'Read the stacks that --on-stall dump or kill saved, on the run''s page, or take them while it hangs'
        kind: inspect
        command: 'py-spy dump --native --pid PID'
      - text: 'To rule out buffering, run with unbuffered output'
        kind: collect
        command: 'export PYTHONUNBUFFERED=1'
    source: 'inquest run'

  - id: run.own_words
    title: 'A line of inquest''s own'
    role: noise
    pattern: '^inquest(?:>|: )'
    explanation: 'inquest run printed this into the output, so it is no evidence.'
    source: 'inquest run'
    samples:
      match:
        - 'inquest> HARDWARE  GPU fell off the bus (confirmed)'
        - 'inquest: recorded as run/3f9c2d1a77e0'
      no_match:
        - 'inquest.errors.InquestError: no such run'
