# Presses Tab in a real zsh, whose completions are in the folder $1, and checks the line that results.
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -u -D; playshare() { print -r -- \"got<\$*>\" }"

expect() {
    local output
    zpty -w shell "playshare $1"$'\t'
    zpty -r shell output '*got<[a-z]*>*'
    [[ $output == *"got<$2>"* ]] && return
    print -r -- "zsh did not complete '$1' to '$2': $output" >&2
    exit 1
}

expect 'su' 'submit'
expect 'snapshot b' 'snapshot backup'
expect 'settle --rep' 'settle --replan'
expect 'snapshot prune --dr' 'snapshot prune --dry-run'
expect 'sync --set rule.cap' 'sync --set rule.cap_minutes='
zpty -d shell
