# everfind's keys for fish. In ~/.config/fish/config.fish:  everfind init fish | source
# Ctrl-T puts the picked paths on the command line. Alt-C goes to the picked folder.

function everfind-insert
    for path in (command everfind pick --in . --height 40% --relative -0 | string split0)
        commandline --insert -- (string escape -- $path)' '
    end
    commandline --function repaint
end

function everfind-cd
    set -l picked (command everfind pick --in . --height 40% --type folder -0 | string split0)
    set -q picked[1]; and cd $picked[1]
    commandline --function repaint
end

for mode in default insert
    bind --mode $mode \ct everfind-insert
    bind --mode $mode \ec everfind-cd
end
