# everfind's keys for bash 4 or later. In ~/.bashrc:  eval "$(everfind init bash)"
# Ctrl-T puts the picked paths on the command line. Alt-C goes to the picked folder.

__everfind_insert() {
  local path quoted words=
  while IFS= read -r -d '' path; do
    printf -v quoted %q "$path"
    # Older releases leave a leading tilde as it is.
    [[ $quoted == '~'* ]] && quoted=\\$quoted
    words+="$quoted "
  done < <(command everfind pick --in . --height 40% --relative -0)
  # Before bash 5, the cursor's place counts bytes.
  ((BASH_VERSINFO[0] < 5)) && local LC_ALL=C
  READLINE_LINE=${READLINE_LINE:0:READLINE_POINT}$words${READLINE_LINE:READLINE_POINT}
  READLINE_POINT=$((READLINE_POINT + ${#words}))
}

# Only entering a line makes bash draw a new prompt, so the typed one is put aside meanwhile.
__everfind_cd() {
  local path
  IFS= read -r -d '' path < <(command everfind pick --in . --height 40% --type folder -0) &&
    builtin cd -- "$path"
  __everfind_line=$READLINE_LINE __everfind_point=$READLINE_POINT
  READLINE_LINE= READLINE_POINT=0
}

__everfind_resume() {
  READLINE_LINE=$__everfind_line READLINE_POINT=$__everfind_point
}

if [[ $- == *i* ]]; then
  for __everfind_keymap in emacs-standard vi-insert; do
    bind -m $__everfind_keymap -x '"\C-t": __everfind_insert'
    bind -m $__everfind_keymap -x '"\e[97~": __everfind_cd'
    bind -m $__everfind_keymap -x '"\e[98~": __everfind_resume'
    bind -m $__everfind_keymap '"\ec": "\e[97~\C-m\e[98~"'
  done
  unset __everfind_keymap
fi
