# everfind's keys for zsh. In ~/.zshrc:  eval "$(everfind init zsh)"
# Ctrl-T puts the picked paths on the command line. Alt-C goes to the picked folder.

everfind-insert() {
  emulate -L zsh
  local picked
  for picked in ${(0)"$(command everfind pick --in . --height 40% --relative -0 </dev/tty)"}; do
    LBUFFER+="${(q)picked} "
  done
  zle reset-prompt
}

everfind-cd() {
  local -a picked
  local hook
  picked=(${(0)"$(command everfind pick --in . --height 40% --type folder -0 </dev/tty)"})
  if (( ${#picked} )) && builtin cd -- "${picked[1]}"; then
    # Many prompts are made by these.
    for hook in $precmd_functions; do "$hook"; done
  fi
  zle reset-prompt
}

if [[ -o interactive ]]; then
  zle -N everfind-insert
  zle -N everfind-cd
  bindkey -M emacs '^T' everfind-insert '\ec' everfind-cd
  bindkey -M viins '^T' everfind-insert '\ec' everfind-cd
fi
