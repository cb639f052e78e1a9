/* Sequences of different lengths, as torch.nn.utils.rnn has them. */
#include "functions.h"

enum { DATA, BATCH_SIZES, SORTED_INDICES, UNSORTED_INDICES };
enum { PADDED, LENGTHS, TEMPORARIES };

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
        TRY(opsift_index_select(&scratch, lengths, 0, order, &temporaries[LENGTHS]));
        TRY(opsift_index_select(&scratch, input, batch_dim(in), order, &temporaries[PADDED]));
        input = &temporaries[PADDED];
        lengths = &temporaries[LENGTHS];
    }
    return opsift_pack_padded_sequence(&call->context, input, lengths, in->batch_first, &out[DATA],
                                       &out[BATCH_SIZES]);
}

static opsift_status pad(const opsift_context *context, const struct arguments *in,
                         opsift_tensor *out) {
    return opsift_pad_packed_sequence(context, in->input, in->batch_sizes, in->batch_first,
                                      in->value, in->total_length, &out[PADDED], &out[LENGTHS]);
}

static opsift_status pad_and_unsort(struct python_call *call, const struct arguments *in,
                                    opsift_tensor *temporaries, opsift_tensor *out) {
    const opsift_context scratch = context_for_temporaries(call);
    TRY(pad(&scratch, in, temporaries));
    TRY(opsift_index_select(&call->context, &temporaries[PADDED], batch_dim(in), in->index,
                            &out[PADDED]));
    return opsift_index_select(&call->context, &temporaries[LENGTHS], 0, in->index, &out[LENGTHS]);
}

static opsift_status run_pad_sequence(struct python_call *call, const struct arguments *in,
                                      opsift_tensor *out) {
    return opsift_pad_sequence(&call->context, in->tensors.items, in->tensors.count,
                               in->batch_first, in->value, in->side, out);
}

static opsift_status run_pack_padded_sequence(struct python_call *call, const struct arguments *in,
                                              opsift_tensor *out) {
    opsift_tensor temporaries[TEMPORARIES] = {0};
    const opsift_status status = pack(call, in, temporaries, out);
    free_temporaries(temporaries);
    return status;
}

static opsift_status run_pad_packed_sequence(struct python_call *call, const struct arguments *in,
                                             opsift_tensor *out) {
    if (!in->index)
        return pad(&call->context, in, out);
    opsift_tensor temporaries[TEMPORARIES] = {0};
    const opsift_status status = pad_and_unsort(call, in, temporaries, out);
    free_temporaries(temporaries);
    return status;
}

const struct function SEQUENCE_FUNCTIONS[] = {
    {run_pad_sequence, RETURNS_OUTPUTS,
     DOC("pad_sequence(sequences, batch_first=False, padding_value=0.0, padding_side='right')",
         "A list of sequences, padded to the longest and stacked: (time, batch, ...), or with\n"
         "batch_first (batch, time, ...).")},
    {run_pack_padded_sequence, RETURNS_PACKED_SEQUENCE,
     DOC("pack_padded_sequence(input, lengths, batch_first=False, enforce_sorted=True)",
         "A PackedSequence of the padded input. lengths is a list or an array of integers,\n"
         "which with enforce_sorted must never rise.")},
    {run_pad_packed_sequence, RETURNS_OUTPUTS,
     DOC("pad_packed_sequence(sequence, batch_first=False, padding_value=0.0, total_length=None)",
         "The inverse of pack_padded_sequence: the padded array and the lengths, in the\n"
         "original order of the batch.")},
    {0},
};
