# everfind's keys for PowerShell. In $PROFILE:  everfind init powershell | Out-String | Invoke-Expression
# Ctrl-T puts the picked paths on the command line. Alt-C goes to the picked folder.

function global:Get-EverfindPick([string] $Flags) {
    # PowerShell's own capture would decode the paths in the console's code page.
    $start = [Diagnostics.ProcessStartInfo]::new()
    $start.FileName = @(Get-Command everfind -CommandType Application)[0].Source
    $start.Arguments = "pick --in . --height 40% -0 $Flags"
    $start.WorkingDirectory = (Get-Location -PSProvider FileSystem).ProviderPath
    $start.UseShellExecute = $false
    $start.RedirectStandardOutput = $true
    $start.StandardOutputEncoding = [Text.Encoding]::UTF8
    $process = [Diagnostics.Process]::Start($start)
    $picked = $process.StandardOutput.ReadToEnd()
    $process.WaitForExit()
    $picked.Split([char] 0) | Where-Object { $_ }
}

Set-PSReadLineKeyHandler -Chord Ctrl+t -BriefDescription EverfindInsert -ScriptBlock {
    $picked = Get-EverfindPick '--relative'
    [Microsoft.PowerShell.PSConsoleReadLine]::InvokePrompt()
    foreach ($path in $picked) {
        $text = [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($path)
        [Microsoft.PowerShell.PSConsoleReadLine]::Insert("'$text' ")
    }
}

Set-PSReadLineKeyHandler -Chord Alt+c -BriefDescription EverfindCd -ScriptBlock {
    Get-EverfindPick '--type folder' | Select-Object -First 1 | ForEach-Object { Set-Location -LiteralPath $_ }
    [Microsoft.PowerShell.PSConsoleReadLine]::InvokePrompt()
}
