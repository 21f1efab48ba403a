// The command table: one line for each command, sorted. BARK_COMMAND(topic_create) stands for the
// `topic_create_command` that cmd/topic_create.cpp defines.
BARK_COMMAND(complete)
BARK_COMMAND(consume)
BARK_COMMAND(help)
BARK_COMMAND(inspect)
BARK_COMMAND(manual)
BARK_COMMAND(produce)
BARK_COMMAND(replay)
BARK_COMMAND(tail)
BARK_COMMAND(topic_create)
BARK_COMMAND(topic_describe)
BARK_COMMAND(topic_list)
BARK_COMMAND(topic_offsets)
