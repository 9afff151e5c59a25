name: ThrottleCheck releases
description: Checks that a Scratch release, or a build of your own, still runs projects as before.

inputs:
  release:
    description: "`latest`, a version of scratch-vm, or the path of a pin."
    default: latest
  against:
    description: A pinned version or a pin's path to compare with. Without it, the rules are used.
    default: ""
  projects:
    description: Your own projects or folders, one on each line.
    default: ""
  out:
    description: The folder for report.md and junit.xml.
    default: throttlecheck-releases

runs:
  using: composite
  steps:
    - shell: bash
      env:
        RELEASE: ${{ inputs.release }}
        AGAINST: ${{ inputs.against }}
        PROJECTS: ${{ inputs.projects }}
        OUT: ${{ inputs.out }}
      run: '"$GITHUB_ACTION_PATH/scripts/action"'
