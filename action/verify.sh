#!/usr/bin/env bash
# Fetches the ledger and checks the checkout against it. It publishes nothing and needs no git identity.
set -euo pipefail

event() { jq -r "$1 // empty" "$GITHUB_EVENT_PATH"; }

refuse() {
  echo "::error title=git fact::$1"
  exit 2
}

# Names and values come from the pull request. Printed as they are, one could pass for a workflow command.
as_text() {
  local token code=0
  token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  echo "::stop-commands::$token"
  "$@" 2>&1 || code=$?
  echo "::$token::"
  return "$code"
}

default_base() {
  local head parents
  case $GITHUB_EVENT_NAME in
  pull_request*)
    head=$(event .pull_request.head.sha)
    # The event's base may be older than the commit that GitHub merged into, and what came between is not
    # this pull request's doing. A shallow clone still has its parents' names.
    parents=$(git cat-file commit HEAD | sed -n '/^$/,$d; s/^parent //p' | tr '\n' ' ')
    if [[ $parents == *" $head " ]]; then echo "${parents%% *}"; else event .pull_request.base.sha; fi
    ;;
  merge_group) event .merge_group.base_sha ;;
  push)
    # The default branch is checked whole: it must stay red until it is fixed.
    head=$(event .repository.default_branch)
    if [[ $GITHUB_REF == refs/heads/* && $GITHUB_REF != "refs/heads/$head" ]]; then echo "origin/$head"; fi
    ;;
  esac
}

fetch() {
  local fork
  as_text git fact sync --no-push ${base:+"--base=$base"} || return
  fork=$(event '(select(.pull_request.head.repo.id != .repository.id) | .pull_request.head.repo.clone_url)')
  if [[ -n $fork ]] && ! as_text git fact sync --no-push ${base:+"--base=$base"} -- "$fork"; then
    echo "::warning title=git fact::The fork's ledger could not be read, so facts that it refreshed may be reported as stale."
  fi
}

# A quiet pull request gets no comment, but one that it has is kept true.
# shellcheck disable=SC2317,SC2329 # as_text calls it
comment() {
  local issues=repos/$GITHUB_REPOSITORY/issues number ids
  number=$(event .pull_request.number)
  [[ -n $number ]] || return 0
  ids=$(gh api --paginate "$issues/$number/comments" \
    --jq '.[] | select(.user.type == "Bot" and (.body | startswith("<!-- git-fact-report -->"))) | .id') || return
  if [[ -n $ids ]]; then
    gh api --silent --method PATCH "$issues/comments/${ids%%$'\n'*}" --field "body=@$report"
  elif ((status != 0)) || git fact verify "${flags[@]}" --json | jq -e '.changes != [] or any(.findings[], .waived[]; .introduced != false)' >/dev/null; then
    gh api --silent --method POST "$issues/$number/comments" --field "body=@$report"
  fi
}

for name in INPUT_STRICT INPUT_COMMENT INPUT_VERIFY; do
  [[ ${!name} == true || ${!name} == false ]] || refuse "The inputs strict, comment and verify take true or false."
done
git rev-parse --quiet --verify HEAD >/dev/null || refuse "There is no repository here. Run actions/checkout first."
if [[ $GITHUB_EVENT_NAME == pull_request_target && $INPUT_VERIFY == true && $(git rev-parse HEAD) == "$GITHUB_SHA" ]]; then
  refuse "pull_request_target checks out the target branch, so the pull request would not be checked. Run on pull_request instead: actions/checkout refuses the code of a fork under pull_request_target."
fi

base=${INPUT_BASE:-$(default_base)}
[[ $base != none ]] || base=
flags=(--color=never ${base:+"--base=$base"})
[[ $INPUT_STRICT == false ]] || flags+=(--strict)

status=0
fetch || status=2
[[ $INPUT_VERIFY == true ]] || exit "$status"
# A runner may keep its workspace, and a later job there must not count this fork's entries.
trap 'git for-each-ref --format="delete %(refname)" refs/notes/forks/ | git update-ref --stdin' EXIT

report=$(mktemp "$RUNNER_TEMP/git-fact-report.XXXXXX")
if ((status == 0)); then
  GITHUB_STEP_SUMMARY=$report git fact verify "${flags[@]}" --format github 2>"$report.log" || status=$?
  [[ ! -s $report.log ]] || as_text cat "$report.log"
fi
if [[ ! -s $report ]]; then
  status=2
  echo "::error title=git fact::The facts could not be checked. The log above says why."
  printf '%s\n' '<!-- git-fact-report -->' '### ❌ git fact: could not check' '' "The job's log says why." >"$report"
fi
cat "$report" >>"$GITHUB_STEP_SUMMARY"
echo "report=$report" >>"$GITHUB_OUTPUT"

if [[ $INPUT_COMMENT == true ]] && ! as_text comment; then
  echo "::warning title=git fact::The comment needs pull-requests: write, which a fork's pull request lacks. The report is in the job's summary."
fi
exit "$status"
