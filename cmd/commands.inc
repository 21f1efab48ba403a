// The command table: one line for each command, sorted. BARK_COMMAND(topic_create) stands for the
// `topic_create_command` that cmd/topic_create.cpp defines.
BARK_COMMAND(complete)
BARK_COMMAND(help)
BARK_COMMAND(manual)
