# shellcheck shell=bash
# Bash completion for bark. The candidates come from `bark __complete`.

# Sets `words` to the line up to the cursor, unquoted. Bash splits words at = and :, so pieces with
# no space between them are joined again.
_bark_read_words() {
  local rest=${COMP_LINE:0:COMP_POINT} piece last
  words=('')
  for piece in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
    [[ $rest != [[:space:]]* ]] || words+=('')
    rest=${rest#"${rest%%[![:space:]]*}"}
    piece=${rest:0:${#piece}}
    rest=${rest:${#piece}}
    last=$((${#words[@]} - 1))
    [[ $piece != \~/* ]] || piece=$HOME${piece:1}
    words[last]+=${piece//[\"\'\\]/}
  done
}

_bark() {
  local words answer candidate replaced=$2
  _bark_read_words
  mapfile -t answer < <("${words[0]%"${words[0]##*/}"}bark" __complete -- "${words[@]}" 2>/dev/null)
  COMPREPLY=()
  case ${answer[0]:-} in
    files) compopt -o default ;;
    directories) compopt -o dirnames ;;
    programs) mapfile -t COMPREPLY < <(compgen -c -- "$replaced") ;;
    words)
      for candidate in "${answer[@]:1}"; do
        candidate=${candidate%%$'\t'*}
        COMPREPLY+=("${candidate#"${words[-1]%"$replaced"}"}")
      done
      [[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace
      ;;
  esac
}

complete -F _bark bark bark-{produce,consume,tail,replay,inspect,compact}
