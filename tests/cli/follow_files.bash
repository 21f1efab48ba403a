# For the tests that follow app.log into the topic t.

catch_up() { bark produce t -f app.log --timeout 0s "$@"; }
catch_up_verbosely() { catch_up "$@" 2>&1; }
follow() { background bark produce t -f app.log; }

# holds VALUE...
holds() { prints "$*" bark replay t; }
