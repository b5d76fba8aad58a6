//! The BERT encoder that both models are, and the head of each.
//!
//! Candle multiplies the matrices. What is done to each row after that is fused into one pass here, which
//! also spares a debug build from optimising Candle.

use std::{collections::HashMap, f32::consts::FRAC_1_SQRT_2, path::Path};

use candle_core::{CpuStorage, Device, InplaceOp1, Layout, Result, Tensor, bail, safetensors};

use crate::wordpiece::Sequence;

const LAYERS: usize = 6;
const HEADS: usize = 12;
const WIDTH: usize = 384;
const HEAD_WIDTH: usize = WIDTH / HEADS;
const NORM_EPSILON: f32 = 1e-12;

pub(crate) struct Embedder(Encoder);

pub(crate) struct Reranker {
    encoder: Encoder,
    pooler: Linear,
    classifier: Linear,
}

impl Embedder {
    pub(crate) fn load(file: &Path) -> anyhow::Result<Self> {
        Ok(Self(Encoder::new(&Weights::load(file)?)?))
    }

    /// The mean of each sequence's tokens, scaled to length 1.
    pub(crate) fn embed(&self, sequences: &[Sequence]) -> Result<Vec<Vec<f32>>> {
        let mut rows = self.0.encode(sequences, Kept::All)?.to_vec2::<f32>()?.into_iter();
        let pool = |sequence: &Sequence| {
            let mut sum = vec![0.0; WIDTH];
            rows.by_ref().take(sequence.tokens.len()).for_each(|row| add(&mut sum, &row));
            let length = sum.iter().map(|x| x * x).sum::<f32>().sqrt();
            sum.iter().map(|x| x / length).collect()
        };
        Ok(sequences.iter().map(pool).collect())
    }
}

impl Reranker {
    pub(crate) fn load(file: &Path) -> anyhow::Result<Self> {
        let weights = Weights::load(file)?;
        let (pooler, classifier) = (weights.linear("pooler.dense")?, weights.linear("classifier")?);
        Ok(Self { encoder: Encoder::new(&weights)?, pooler, classifier })
    }

    pub(crate) fn score(&self, pairs: &[Sequence]) -> Result<Vec<f32>> {
        let pooled = self.pooler.apply(&self.encoder.encode(pairs, Kept::First)?, f32::tanh)?;
        self.classifier.apply(&pooled, |x| x)?.flatten_all()?.to_vec1()
    }
}

struct Weights(HashMap<String, Tensor>);

impl Weights {
    fn load(file: &Path) -> Result<Self> {
        safetensors::load(file, &Device::Cpu).map(Self)
    }

    /// A model with a head has its encoder under `bert`.
    fn get(&self, name: &str) -> Result<Tensor> {
        match self.0.get(name).or_else(|| self.0.get(&format!("bert.{name}"))) {
            Some(tensor) => Ok(tensor.clone()),
            None => bail!("it has no {name}"),
        }
    }

    fn linear(&self, name: &str) -> Result<Linear> {
        let (weight, bias) = (self.get(&format!("{name}.weight"))?, self.get(&format!("{name}.bias"))?);
        Ok(Linear { weight: weight.t()?, bias: bias.to_vec1()? })
    }

    fn norm(&self, name: &str) -> Result<Norm> {
        let part = |part| self.get(&format!("{name}.LayerNorm.{part}"))?.to_vec1();
        Ok(Norm { weight: part("weight")?, bias: part("bias")? })
    }
}

/// Which tokens of a sequence a layer works out.
#[derive(Clone, Copy, PartialEq)]
enum Kept {
    All,
    First,
}

struct Encoder {
    words: Tensor,
    positions: Tensor,
    segments: Tensor,
    norm: Norm,
    layers: Vec<Layer>,
}

impl Encoder {
    fn new(weights: &Weights) -> Result<Self> {
        let table = |name| weights.get(&format!("embeddings.{name}_embeddings.weight"));
        Ok(Self {
            words: table("word")?,
            positions: table("position")?,
            segments: table("token_type")?,
            norm: weights.norm("embeddings")?,
            layers: (0..LAYERS).map(|number| Layer::new(weights, number)).collect::<Result<_>>()?,
        })
    }

    /// A row for each kept token. The sequences stand end to end in one matrix, so none is padded.
    fn encode(&self, sequences: &[Sequence], kept: Kept) -> Result<Tensor> {
        let look_up = |table: &Tensor, ids: fn(&Sequence) -> Vec<u32>| {
            table.embedding(&Tensor::from_iter(sequences.iter().flat_map(ids), &Device::Cpu)?)
        };
        let mut rows = look_up(&self.words, |it| it.tokens.clone())?;
        add_rows(&rows, &look_up(&self.segments, |it| it.segments.clone())?)?;
        add_rows(&rows, &look_up(&self.positions, |it| (0..).take(it.tokens.len()).collect())?)?;
        self.norm.apply(&rows)?;
        let lengths = Vec::from_iter(sequences.iter().map(|it| it.tokens.len()));
        for (number, layer) in (1..).zip(&self.layers) {
            rows = layer.apply(&rows, &lengths, if number == LAYERS { kept } else { Kept::All })?;
        }
        Ok(rows)
    }
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    attended: Linear,
    attended_norm: Norm,
    intermediate: Linear,
    output: Linear,
    output_norm: Norm,
}

impl Layer {
    fn new(weights: &Weights, number: usize) -> Result<Self> {
        let linear = |name| weights.linear(&format!("encoder.layer.{number}.{name}"));
        let norm = |name| weights.norm(&format!("encoder.layer.{number}.{name}"));
        Ok(Self {
            query: linear("attention.self.query")?,
            key: linear("attention.self.key")?,
            value: linear("attention.self.value")?,
            attended: linear("attention.output.dense")?,
            attended_norm: norm("attention.output")?,
            intermediate: linear("intermediate.dense")?,
            output: linear("output.dense")?,
            output_norm: norm("output")?,
        })
    }

    fn apply(&self, rows: &Tensor, lengths: &[usize], kept: Kept) -> Result<Tensor> {
        let starts =
            Vec::from_iter(lengths.iter().scan(0, |end, length| Some(std::mem::replace(end, *end + length))));
        let asking = match kept {
            Kept::All => rows.clone(),
            Kept::First => {
                rows.embedding(&Tensor::from_iter(starts.iter().map(|at| *at as u32), &Device::Cpu)?)?
            }
        };
        let scale = (HEAD_WIDTH as f32).sqrt().recip();
        let queries = self.query.apply(&asking, |x| x * scale)?;
        let (keys, values) = (self.key.apply(rows, |x| x)?, self.value.apply(rows, |x| x)?);
        let mut mixed = Vec::new();
        for (number, (&start, &length)) in starts.iter().zip(lengths).enumerate() {
            let queries =
                if kept == Kept::All { heads(&queries, start, length)? } else { heads(&queries, number, 1)? };
            let attention = queries.matmul(&heads(&keys, start, length)?.t()?)?;
            each_row(&attention, |_, row| softmax(row))?;
            mixed.push(attention.matmul(&heads(&values, start, length)?)?.transpose(0, 1)?.flatten_from(1)?);
        }
        let attended = self.attended.apply(&Tensor::cat(&mixed, 0)?, |x| x)?;
        add_rows(&attended, &asking)?;
        self.attended_norm.apply(&attended)?;
        let output = self.output.apply(&self.intermediate.apply(&attended, gelu)?, |x| x)?;
        add_rows(&output, &attended)?;
        self.output_norm.apply(&output)?;
        Ok(output)
    }
}

/// Some rows, as a matrix for each head.
fn heads(rows: &Tensor, start: usize, length: usize) -> Result<Tensor> {
    rows.narrow(0, start, length)?.reshape((length, HEADS, HEAD_WIDTH))?.transpose(0, 1)
}

struct Linear {
    weight: Tensor,
    bias: Vec<f32>,
}

impl Linear {
    fn apply(&self, rows: &Tensor, activation: impl Fn(f32) -> f32) -> Result<Tensor> {
        let product = rows.matmul(&self.weight)?;
        each_row(&product, |_, row| {
            row.iter_mut().zip(&self.bias).for_each(|(x, bias)| *x = activation(*x + bias))
        })?;
        Ok(product)
    }
}

struct Norm {
    weight: Vec<f32>,
    bias: Vec<f32>,
}

impl Norm {
    fn apply(&self, rows: &Tensor) -> Result<()> {
        each_row(rows, |_, row| {
            let mean = row.iter().sum::<f32>() / WIDTH as f32;
            let variance = row.iter().map(|x| (x - mean) * (x - mean)).sum::<f32>() / WIDTH as f32;
            let scale = (variance + NORM_EPSILON).sqrt().recip();
            for ((x, weight), bias) in row.iter_mut().zip(&self.weight).zip(&self.bias) {
                *x = (*x - mean) * scale * weight + bias;
            }
        })
    }
}

fn softmax(row: &mut [f32]) {
    let most = row.iter().copied().fold(f32::MIN, f32::max);
    row.iter_mut().for_each(|x| *x = (*x - most).exp());
    let scale = row.iter().sum::<f32>().recip();
    row.iter_mut().for_each(|x| *x *= scale);
}

/// With the error function by Abramowitz and Stegun's formula 7.1.28, which is within 3e-7 and has no branch.
fn gelu(x: f32) -> f32 {
    const TERMS: [f32; 7] =
        [4.30638e-5, 2.765672e-4, 1.520143e-4, 9.270527e-3, 4.228201e-2, 7.052308e-2, 1.0];
    let z = x.abs() * FRAC_1_SQRT_2;
    let erf = 1.0 - TERMS.iter().fold(0.0, |sum, term| sum * z + term).powi(16).recip();
    0.5 * (x + x.abs() * erf)
}

fn add(row: &mut [f32], other: &[f32]) {
    row.iter_mut().zip(other).for_each(|(x, y)| *x += y);
}

fn add_rows(rows: &Tensor, others: &Tensor) -> Result<()> {
    let others = others.flatten_all()?.to_vec1::<f32>()?;
    each_row(rows, |at, row| add(row, &others[at * WIDTH..]))
}

/// Changes a tensor in place. `change` is given each row with its number.
fn each_row(tensor: &Tensor, change: impl Fn(usize, &mut [f32])) -> Result<()> {
    struct EachRow<F>(F);

    impl<F: Fn(usize, &mut [f32])> InplaceOp1 for EachRow<F> {
        fn name(&self) -> &'static str {
            "each row"
        }

        fn cpu_fwd(&self, storage: &mut CpuStorage, layout: &Layout) -> Result<()> {
            let (CpuStorage::F32(numbers), Some((start, end)), Some(width)) =
                (storage, layout.contiguous_offsets(), layout.dims().last())
            else {
                bail!("a tensor is not made of rows of f32")
            };
            numbers[start..end].chunks_exact_mut(*width).enumerate().for_each(|(at, row)| self.0(at, row));
            Ok(())
        }
    }

    tensor.inplace_op1(&EachRow(change))
}
