/* Sequences of different lengths, as torch.nn.utils.rnn has them. */
#include "functions.h"

struct arguments {
    opsift_tensor *input, *lengths, *padding_value;
    struct tensor_list sequences;
    struct packed_sequence sequence;
    int64_t total_length;
    int padding_side;
    bool batch_first, enforce_sorted;
};

/* In the order of opsift_side. */
static const char *const SIDES[] = {"right", "left", NULL};

/* The outputs of packing, which are a PackedSequence's fields. */
enum { DATA, BATCH_SIZES, SORTED_INDICES, UNSORTED_INDICES };

/* The outputs of padding. The same two are temporaries where the batch has to be reordered. */
enum { PADDED, SEQUENCE_LENGTHS, TEMPORARIES };

#define TRY(expression)                                                                            \
    do {                                                                                           \
        const opsift_status tried = (expression);                                                  \
        if (tried != OPSIFT_OK)                                                                    \
            return tried;                                                                          \
    } while (0)

static void free_temporaries(opsift_tensor *temporaries) {
    for (int i = 0; i < TEMPORARIES; i++)
        opsift_free(&temporaries[i]);
}

static int batch_dim(const struct arguments *in) {
    return in->batch_first ? 0 : 1;
}

static opsift_status pack(struct python_call *call, const struct arguments *in,
                          opsift_tensor *temporaries, opsift_tensor *out) {
    const opsift_context scratch = context_for_temporaries(call);
    const opsift_tensor *input = in->input, *lengths = in->lengths;
    if (!in->enforce_sorted) {
        if (input->ndim < 2 || lengths->ndim != 1 ||
            lengths->shape[0] != input->shape[batch_dim(in)])
            return refuse(call, OPSIFT_ERROR_VALUE,
                          "lengths must have one entry for each sequence");
        opsift_tensor *const order = &out[SORTED_INDICES];
        TRY(opsift_argsort(&call->context, lengths, 0, true, order));
        TRY(opsift_argsort(&call->context, order, 0, false, &out[UNSORTED_INDICES]));
        TRY(opsift_index_select(&scratch, lengths, 0, order, &temporaries[SEQUENCE_LENGTHS]));
        TRY(opsift_index_select(&scratch, input, batch_dim(in), order, &temporaries[PADDED]));
        input = &temporaries[PADDED];
        lengths = &temporaries[SEQUENCE_LENGTHS];
    }
    return opsift_pack_padded_sequence(&call->context, input, lengths, in->batch_first, &out[DATA],
                                       &out[BATCH_SIZES]);
}

static opsift_status pad(const opsift_context *context, const struct arguments *in,
                         opsift_tensor *out) {
    return opsift_pad_packed_sequence(context, in->sequence.data, in->sequence.batch_sizes,
                                      in->batch_first, in->padding_value, in->total_length,
                                      &out[PADDED], &out[SEQUENCE_LENGTHS]);
}

static opsift_status pad_and_unsort(struct python_call *call, const struct arguments *in,
                                    opsift_tensor *temporaries, opsift_tensor *out) {
    const opsift_context scratch = context_for_temporaries(call);
    TRY(pad(&scratch, in, temporaries));
    TRY(opsift_index_select(&call->context, &temporaries[PADDED], batch_dim(in),
                            in->sequence.unsorted_indices, &out[PADDED]));
    return opsift_index_select(&call->context, &temporaries[SEQUENCE_LENGTHS], 0,
                               in->sequence.unsorted_indices, &out[SEQUENCE_LENGTHS]);
}

static opsift_status run_pad_sequence(struct python_call *call, const struct arguments *in,
                                      opsift_tensor *out) {
    return opsift_pad_sequence(&call->context, in->sequences.items, in->sequences.count,
                               in->batch_first, in->padding_value, in->padding_side, out);
}

FUNCTION(pad_sequence) = {
    .run = run_pad_sequence,
    .parameters = {ARRAY_LIST(sequences), FLAG(batch_first), ARRAY_OR_NUMBER(padding_value),
                   CHOICE(padding_side, SIDES)},
    DOC("pad_sequence(sequences, batch_first=False, padding_value=0.0, padding_side='right')",
        "A list of sequences, padded to the longest and stacked: (time, batch, ...), or with\n"
        "batch_first (batch, time, ...)."),
};

static opsift_status run_pack_padded_sequence(struct python_call *call, const struct arguments *in,
                                              opsift_tensor *out) {
    opsift_tensor temporaries[TEMPORARIES] = {0};
    const opsift_status status = pack(call, in, temporaries, out);
    free_temporaries(temporaries);
    return status;
}

FUNCTION(pack_padded_sequence) = {
    .run = run_pack_padded_sequence,
    .returns = RETURNS_PACKED_SEQUENCE,
    .parameters = {ARRAY(input), LENGTHS(lengths), FLAG(batch_first), FLAG(enforce_sorted)},
    DOC("pack_padded_sequence(input, lengths, batch_first=False, enforce_sorted=True)",
        "A PackedSequence of the padded input. lengths is a list or an array of integers,\n"
        "which with enforce_sorted must never rise."),
};

static opsift_status run_pad_packed_sequence(struct python_call *call, const struct arguments *in,
                                             opsift_tensor *out) {
    if (!in->sequence.unsorted_indices)
        return pad(&call->context, in, out);
    opsift_tensor temporaries[TEMPORARIES] = {0};
    const opsift_status status = pad_and_unsort(call, in, temporaries, out);
    free_temporaries(temporaries);
    return status;
}

FUNCTION(pad_packed_sequence) = {
    .run = run_pad_packed_sequence,
    .parameters = {PACKED_SEQUENCE(sequence), FLAG(batch_first), ARRAY_OR_NUMBER(padding_value),
                   POSITIVE_INTEGER(total_length)},
    DOC("pad_packed_sequence(sequence, batch_first=False, padding_value=0.0, total_length=None)",
        "The inverse of pack_padded_sequence: the padded array and the lengths, in the\n"
        "original order of the batch."),
};
