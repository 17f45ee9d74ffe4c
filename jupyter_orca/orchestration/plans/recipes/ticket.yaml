description: Take a ticket through design, implementation and QA to a pull request.
objective: Resolve ticket {{ticket}}
inputs:
  ticket:
    description: Its number, key or link, such as 42 or ENG-123
  notes:
    description: Anything else that the agents should know
    default: ""
tasks:
  - name: ticket
    title: Read the ticket
    use: ticket
    spec: "{{ticket}}"

  - name: design
    title: Design
    needs: [ticket]
    spec: |
      Design a solution to the ticket. Read the code that it touches, but change no files.
      Report the design itself: the cause or the goal, which files change and how, how it will
      be tested, and what could go wrong. The user decides from your report whether to go on.

      {{notes}}

  - name: approve-design
    title: Approve the design
    needs: [design]
    gate: Implement this design?

  - name: implement
    title: Implement
    needs: [ticket, design, approve-design]
    spec: |
      Implement the approved design for the ticket, in the style of the code around it. Change
      nothing that the ticket doesn't call for. Report what you changed, and where you had to
      depart from the design.

      {{notes}}

  - name: qa
    title: QA
    needs: [ticket, design, implement]
    spec: |
      Your files hold a new implementation of the ticket. Test it as someone who doubts it: try
      what the ticket asks for and its edge cases, add the tests that are missing, and repair
      what you find. Report what you ran, what you repaired, and what is still in doubt.

  - name: pull-request
    title: Pull request
    needs: [qa]
    use: pull_request

  - name: report
    title: Report
    needs: [pull-request]
    use: report
