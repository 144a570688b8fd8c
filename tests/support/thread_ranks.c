/* thread_ranks.c: a Transport with one message queue for each pair of ranks. */
#include "tests/support/thread_ranks.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct QueuedMessage {
    struct QueuedMessage *next;
    bool is_end_marker;
    size_t size;
    char bytes[];
} QueuedMessage;

/* Each queue has its own lock, so that a message wakes only the rank that waits for it. */
typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t filled;
    QueuedMessage *first;
} MessageQueue;

typedef struct {
    MessageQueue queues[THREAD_RANKS_MAX][THREAD_RANKS_MAX]; /* by sender and receiver */
    RankMain *rank_main;
    void *data;
} ThreadRankGroup;

typedef struct {
    Ranks ranks;
    ThreadRankGroup *group;
    pthread_t thread;
    Message receives[THREAD_RANKS_MAX]; /* by peer */
    bool is_receiving[THREAD_RANKS_MAX], saw_end_marker[THREAD_RANKS_MAX];
} ThreadRank;

static void enqueue(ThreadRank *self, Message message, bool is_end_marker) {
    MessageQueue *queue = &self->group->queues[self->ranks.rank][message.peer];
    QueuedMessage *queued = malloc(sizeof *queued + message.size), **end = &queue->first;
    if (!queued) abort();
    *queued = (QueuedMessage){NULL, is_end_marker, message.size};
    if (message.size) memcpy(queued->bytes, message.bytes, message.size);
    pthread_mutex_lock(&queue->mutex);
    while (*end) end = &(*end)->next;
    *end = queued;
    pthread_mutex_unlock(&queue->mutex);
    pthread_cond_signal(&queue->filled);
}

/* Waits for the peer's next message, which the caller frees. */
static QueuedMessage *dequeue(ThreadRank *self, int peer) {
    MessageQueue *queue = &self->group->queues[peer][self->ranks.rank];
    pthread_mutex_lock(&queue->mutex);
    while (!queue->first) pthread_cond_wait(&queue->filled, &queue->mutex);
    QueuedMessage *queued = queue->first;
    queue->first = queued->next;
    pthread_mutex_unlock(&queue->mutex);
    self->saw_end_marker[peer] = queued->is_end_marker;
    return queued;
}

static void post(Ranks *ranks, Message message) {
    ThreadRank *self = (ThreadRank *)ranks;
    if (message.sends) {
        enqueue(self, message, false);
        return;
    }
    if (self->is_receiving[message.peer]) abort();
    self->is_receiving[message.peer] = true;
    self->receives[message.peer] = message;
}

/* Aborts on a message of the wrong size, which would end an MPI job too. */
static bool complete(Ranks *ranks) {
    ThreadRank *self = (ThreadRank *)ranks;
    bool ok = true;
    for (int peer = 0; peer < ranks->count; peer++) {
        if (!self->is_receiving[peer]) continue;
        QueuedMessage *queued = dequeue(self, peer);
        if (queued->is_end_marker) ok = false;
        else if (queued->size != self->receives[peer].size) abort();
        else if (queued->size) memcpy(self->receives[peer].bytes, queued->bytes, queued->size);
        self->is_receiving[peer] = false;
        free(queued);
    }
    return ok;
}

static void drain(Ranks *ranks) {
    ThreadRank *self = (ThreadRank *)ranks;
    for (int peer = 0; peer < ranks->count; peer++) enqueue(self, (Message){.peer = peer}, true);
    for (int peer = 0; peer < ranks->count; peer++) {
        while (!self->saw_end_marker[peer]) free(dequeue(self, peer));
        self->saw_end_marker[peer] = false;
    }
}

static void *thread_main(void *data) {
    ThreadRank *self = data;
    self->group->rank_main(&self->ranks, self->group->data);
    return NULL;
}

void thread_ranks_run(int count, RankMain *rank_main, void *data) {
    static const Transport TRANSPORT = {post, complete, drain, NULL};
    ThreadRankGroup group = {.rank_main = rank_main, data};
    for (int sender = 0; sender < count; sender++)
        for (int receiver = 0; receiver < count; receiver++)
            group.queues[sender][receiver] =
                (MessageQueue){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL};
    ThreadRank members[THREAD_RANKS_MAX];
    for (int rank = 0; rank < count; rank++) {
        members[rank] =
            (ThreadRank){{&TRANSPORT, rank, count, rank, .local_count = count}, .group = &group};
        if (pthread_create(&members[rank].thread, NULL, thread_main, &members[rank]) != 0) abort();
    }
    for (int rank = 0; rank < count; rank++) pthread_join(members[rank].thread, NULL);
}
