# Written by scripts/generate.py from src/closeout/cli/commands and ci/inputs_outputs.py.
name: closeout
description: Decides from evidence whether an agent's work really finished.
branding:
  icon: check-circle
  color: green
inputs:
  command:
    description: "What to run, such as gate, finalize or `change-request ready`. Default: gate on a pull request or merge group, cleanup-stale on a schedule, and otherwise finalize."
  github-token:
    description: "The token for a repository on GitHub, for its API and for git."
    default: "${{ github.token }}"
  fail-on-error:
    description: "Set to false to report a failure without failing the step."
    default: "true"
  upload-artifact:
    description: "Set to false to keep the envelope out of the artifacts."
    default: "true"
  artifact-name:
    description: "The artifact's name. Default: closeout-JOB-COMMAND."
  check-run-id:
    description: "This job's own check. Leave it as it is."
    default: "${{ job.check_run_id }}"
  change-request:
    description: "The pull request. Default: the event's, or this branch's."
  base:
    description: "The branch that the work is meant for. For cleanup-stale: on plain git, the branch to compare with. For report: read only the changes to this branch."
  finalizer:
    description: "The agent's final output, to be validated."
  checks-timeout:
    description: "How long to wait for checks, such as 10m. Default: the policy's."
  no-wait:
    description: "Set to true to look at the checks once, and end as PENDING if some are unfinished."
  post-status:
    description: "Set to true to post the result as the status closeout/gate, without waiting."
  no-wait-for-required:
    description: "Set to true to leave unfinished required checks to Azure DevOps, which holds the merge for them."
  comment:
    description: "Set to true to keep the report in one comment on the pull request."
  commit:
    description: "Set to true to commit the edits that the agent left."
  branch:
    description: "The branch for the work."
  publish:
    description: "Set to true to push the work and open its pull request."
  allow-no-op:
    description: "Set to true to count a run that changed nothing as a success."
  start-commit:
    description: "Where the run began, or `none` to judge earlier work too. Default in CI: the event's head commit."
  issue:
    description: "The issue that the work is for."
  task:
    description: "The task, to report which files and names of it the change touches. For rfc plan: tasks to add. One on each line."
  add-paths:
    description: "Take only the edits that match this .gitignore pattern, leftovers included. One on each line."
  offline:
    description: "Set to true to use no network. For report: set to true to read the checkout's commits in place of pull requests, with no token."
  title:
    description: "The title of a new commit, pull request or issue."
  body:
    description: "The description of a new pull request or issue."
  body-file:
    description: "That description, from a file. For inspect: the description whose claims are checked."
  workflow:
    description: "The workflow that owns what closeout creates. For cleanup-stale: in scope: what closeout published as this workflow."
  key:
    description: "A name for this piece of work, kept in the hidden marker."
  draft:
    description: "Set to true to open the pull request as a draft."
  update:
    description: "Set to true to keep one pull request for the workflow and key, and replace its work."
  label:
    description: "For finalize, change-request publish: a label for the pull request. One on each line. For tracking-item ensure: a label for a new issue. One on each line. For cleanup-stale: in scope: pull requests with this label."
  reviewer:
    description: "A person or a team to ask for a review. One on each line."
  assignee:
    description: "A person to assign the pull request to, on GitHub. One on each line."
  auto-merge:
    description: "After a success, have the pull request merge by itself in this way. One of merge, squash, rebase."
  template:
    description: "Set to true to start the description from the repository's pull request template."
  sign:
    description: "Set to true to have GitHub make and sign the commits."
  word:
    description: "The word to map to a verdict."
  file:
    description: "The RFC, as a path or as a number such as 7 or RFC-7. For verdict: the file to read; `-` is stdin. For validate: the file to check. For terminal-state: the saved envelopes. One on each line."
  contract:
    description: "The contract to validate against. One of finalization, stale-cleanup-decision, review-readiness, policy."
  rfc:
    description: "The RFC to publish. Default: the one that the branch is for."
  decision:
    description: "An agent's review-readiness decision, which can only veto."
  queue-builds:
    description: "Set to true to queue the draft's required builds on Azure, which starts none on a draft by itself."
  item-type:
    description: "The type of a new issue. Default on Azure: the process's backlog item."
  field:
    description: "On Azure, a field of the work item: area, iteration or a reference name. One on each line."
  status:
    description: "For rfc transition: the status to move to. For lock: set to true to only say whether lock mode is on."
  worktree:
    description: "Where to put the RFC's worktree. Default: a folder in .worktrees."
  recipe:
    description: "The recipe to simulate: a bundled one's name, or a file."
  scenario:
    description: "A bundled scenario, `all`, a file or a folder. One on each line."
  probe:
    description: "Set to true to ask the provider what the token may read."
  name:
    description: "For resolve-bundle-asset: the bundled asset to find. For schema: the format or the command whose schema to print."
  strict:
    description: "Set to true to print a contract as Codex and Claude take it for structured output."
  head:
    description: "The commit to read. Default: HEAD with the uncommitted edits."
  sarif:
    description: "Also save the findings here, as SARIF."
  mode:
    description: "Whether the cleanup plans, applies a plan, or does both. Default: dry-run. One of dry-run, apply, plan-and-apply."
  plan:
    description: "The envelope of a dry run, to apply."
  branch-prefix:
    description: "In scope: branches that start with this."
  preset:
    description: "In scope: the pull requests of these tools (claude, codex, copilot, create-pull-request, cursor, devin, gh-aw, jules, closeout)."
  author:
    description: "The workflow's accounts, or * for any. Default: the token's own."
  commit-identities:
    description: "Other logins, names or addresses that the workflow commits as."
  bot-identities:
    description: "Accounts whose activity is not a person's."
  days-before-stale:
    description: "Days with no person's activity before a mark. -1 is never. Default: 60."
  mark-when:
    description: "Mark sooner for these reasons (issue-closed, duplicate, failing, conflicting)."
  days-before-close:
    description: "Days between the mark and the close. -1 is never. Default: 7."
  min-age:
    description: "Close nothing that had a push or a person's activity this recently. Default: 2d."
  stale-label:
    description: "The label of a marked pull request. Default: stale."
  stale-message:
    description: "Text to put before the reason in a mark's comment."
  close-message:
    description: "Text to put before the proof in a closing comment."
  exempt-labels:
    description: "Leave alone those with any of these labels. Default: keep-open."
  exempt-authors:
    description: "Leave alone those by these accounts."
  exempt-assignees:
    description: "Leave alone those assigned to these accounts; * is any."
  exempt-milestones:
    description: "Leave alone those in these milestones; * is any."
  exempt-drafts:
    description: "Set to true to leave drafts alone."
  exempt-awaiting-review:
    description: "Set to true to leave alone those that await a review."
  only-drafts:
    description: "Set to true to look at drafts only."
  only-labels:
    description: "Look only at those with all of these labels."
  start-date:
    description: "Look only at those opened since this date, such as 2026-01-31."
  inactivity-only:
    description: "Set to true to go by inactivity alone, and fetch nothing with git."
  delete-branch:
    description: "Set to true to delete the branch of a pull request on closing it."
  orphan-branches:
    description: "Set to true to also look at the branches in scope that have no open pull request."
  decisions:
    description: "An agent's decisions, which can veto, or have one marked."
  owner:
    description: "For cleanup-stale: clean up every repository of this organization or Azure project. For report: read every repository of this organization or Azure project."
  shard:
    description: "Take only this share of the repositories, such as 2/4."
  max-changes:
    description: "The most pull requests to change in a run. Default: 100."
  write-interval:
    description: "The pause between writes to GitHub. Default: 1s."
  last:
    description: "How many of each repository's newest changes to read. Default: 200, or all with --since."
  since:
    description: "Read only changes since then, such as 2026-03-01 or 90d."
  html:
    description: "Save the page here. Default in CI: beside the envelope."
  csv:
    description: "Save a row for each change here."
  envelopes:
    description: "Also count the saved envelopes of runs in this folder."
  merge:
    description: "Combine the envelopes of shards, or all those in a folder, into one report. One on each line."
  repository:
    description: "The repository, or its URL, in place of the remote's. For cleanup-stale: a repository to clean up, or its URL. One on each line. For report: a repository to read, or its URL. One on each line."
  format:
    description: "For people, or for programs. Default: text. One of text, json."
  repo-path:
    description: "The checkout to judge. Default: the current folder, which in CI is the workspace."
  provider:
    description: "Where the repository lives. Default: auto, from the remote. One of auto, github, azure-devops, manual."
  config:
    description: "A policy file to use in place of .closeout.toml."
  envelope:
    description: "Also save the JSON envelope here. Default in CI: a file in a .closeout-results folder."
outputs:
  status:
    description: "Succeeded, ManualRequired, BlockedManualProvider or Failed."
  provider:
    description: "GitHub, AzureDevOps or Manual."
  operation:
    description: "The operation that ran, such as Gate."
  next-action:
    description: "What to do next, or why nothing is needed."
  terminal-state:
    description: "The terminal state, such as FOLLOWUP_CREATED."
  terminal-success:
    description: "true or false."
  verdict:
    description: "WORK_VERIFIED, HOLLOW_SUCCESS or INSUFFICIENT_EVIDENCE."
  change-request-id:
    description: "The pull request's number."
  change-request-url:
    description: "The pull request's page."
  tracking-item-id:
    description: "The issue's number, from tracking-item."
  mutations-executed:
    description: "How many changes of a cleanup the provider confirmed."
  schema:
    description: "The JSON Schema on one line, from schema."
  envelope-path:
    description: "The envelope's file, as later steps can open it."
  feedback-path:
    description: "A Markdown file with the agent's next prompt, if gate or finalize did not succeed."
runs:
  using: docker
  image: Dockerfile
