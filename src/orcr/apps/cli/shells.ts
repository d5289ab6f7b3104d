export const SHELLS = ["bash", "zsh", "fish"] as const;

/** Each asks `orcr` itself, so it stays right after an upgrade. With nothing to offer, the shell offers files. */
export const SCRIPTS = {
  bash: `_orcr() {
  COMPREPLY=($(orcr completion bash -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _orcr orcr`,
  zsh: `_orcr() {
  local -a found
  found=($(orcr completion zsh -- "\${(@)words[2,CURRENT]}" 2>/dev/null))
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _orcr orcr`,
  fish: `function __orcr_complete
  set -l before (commandline -opc)
  set -e before[1]
  set -l typed (commandline -ct)
  orcr completion fish -- $before "$typed" 2>/dev/null; or __fish_complete_path "$typed"
end
complete -c orcr -f -a '(__orcr_complete)'`,
};
