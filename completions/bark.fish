# Fish completion for bark. The candidates come from `bark __complete`.

function __bark_complete
    set -l current (commandline --current-token --cut-at-cursor)
    set -l typed (commandline --current-process --tokenize --cut-at-cursor |
        string replace --regex -- '^~/' "$HOME/")
    set -l program (string replace --regex -- '[^/]*$' bark $typed[1])
    set -l answer ($program __complete -- $typed "$current" 2>/dev/null)
    set -l option (string match --regex -- '^--[^=]*=' "$current")
    set -l path (string replace --regex -- '^--[^=]*=' '' "$current")
    switch "$answer[1]"
        case files
            printf '%s\n' "$option"(__fish_complete_path "$path")
        case directories
            printf '%s\n' "$option"(__fish_complete_directories "$path")
        case programs
            __fish_complete_command
        case words
            string join -- \n $answer[2..]
    end
end

for command in bark bark-{produce,consume,tail,replay,inspect,compact}
    complete --command $command --erase
    complete --command $command --no-files --arguments '(__bark_complete)'
end
