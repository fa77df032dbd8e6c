//! A projector's pose and lens from pairs of points and pixels.

use glam::{DMat3, DQuat, DVec2, DVec3};
use nalgebra::{DMatrix, DVector, Matrix3};

use super::frame::{Frame, carry};
use crate::show::venue::{PointPair, Projector};

pub const LEAST_PAIRS: usize = 6;
/// Points whose depth is less than this share of their extent count as lying in one plane.
const FLATNESS: f64 = 0.01;
/// A fit is sound while its error is under this share of the picture's height: 3 pixels of 1080.
const SOUND_ERROR: f64 = 3.0 / 1080.0;

#[derive(Clone, Debug)]
pub struct Calibration {
    pub projector: Projector,
    /// For each pair, how many pixels it lies from where the solution puts it.
    pub errors: Vec<f64>,
    /// Over the pairs that were used.
    pub rms: f64,
    /// Pairs that disagree with all the others, and were left out.
    pub strays: Vec<usize>,
    /// Whether the error is small enough to trust the rest.
    pub is_sound: bool,
}

/// In a space that looks down +Z with Y down, as pixels run.
#[derive(Clone, Copy)]
struct Pinhole {
    turn: DQuat,
    offset: DVec3,
    focal: f64,
    centre: DVec2,
}

impl Pinhole {
    const FREEDOMS: usize = 9;

    fn miss(&self, pair: &PointPair) -> DVec2 {
        let own = self.turn * pair.world + self.offset;
        own.truncate() / own.z.max(1e-9) * self.focal + self.centre - pair.pixel
    }

    fn misses(&self, pairs: &[PointPair]) -> DVector<f64> {
        DVector::from_iterator(pairs.len() * 2, pairs.iter().flat_map(|pair| self.miss(pair).to_array()))
    }

    fn stepped(&self, step: &[f64]) -> Self {
        Self {
            turn: (DQuat::from_scaled_axis(DVec3::from_slice(step)) * self.turn).normalize(),
            offset: self.offset + DVec3::from_slice(&step[3..]),
            focal: self.focal * step[6].exp(),
            centre: self.centre + DVec2::from_slice(&step[7..]),
        }
    }

    /// The direct linear transform, taken apart. `None` if it is a mirror image or has no lens.
    fn linear(pairs: &[PointPair]) -> Option<Self> {
        let equations = DMatrix::from_fn(pairs.len() * 2, 12, |row, column| {
            let (PointPair { world, pixel }, axis) = (pairs[row / 2], row % 2);
            let factor = if column / 4 == 2 { -pixel[axis] } else { f64::from(column / 4 == axis) };
            world.extend(1.0)[column % 4] * factor
        });
        let null = equations.try_svd(false, true, 1e-14, 500)?.v_t?.row(11).into_owned();
        // The points' centre is the origin, and lies in front.
        let row = |index: usize| {
            glam::DVec4::from_array(std::array::from_fn(|at| null[index * 4 + at])) * null[11].signum()
        };
        let [x, y, z] = [0, 1, 2].map(|index| row(index) / row(2).truncate().length());
        let centre = DVec2::new(x.truncate().dot(z.truncate()), y.truncate().dot(z.truncate()));
        let (right, down) = (x - z * centre.x, y - z * centre.y);
        let focal = (right.truncate().length() + down.truncate().length()) / 2.0;
        let (across, ahead) = (right.truncate().try_normalize()?, z.truncate());
        let turn = DQuat::from_mat3(&DMat3::from_cols(across, ahead.cross(across), ahead).transpose());
        (ahead.cross(across).dot(down.truncate()) > 0.0).then(|| Self {
            turn,
            offset: DVec3::new(right.w / focal, down.w / focal, z.w),
            focal,
            centre,
        })
    }

    /// Levenberg and Marquardt's least squares. Gives the root mean square error too.
    fn refined(mut self, pairs: &[PointPair]) -> (Self, f64) {
        let (mut damping, mut misses) = (1e-3, self.misses(pairs));
        for _ in 0..200 {
            let slope = |freedom: usize| {
                let step: [f64; Self::FREEDOMS] =
                    std::array::from_fn(|at| if at == freedom { 1e-7 } else { 0.0 });
                (self.stepped(&step).misses(pairs) - &misses) * 1e7
            };
            let slopes = DMatrix::from_columns(&(0..Self::FREEDOMS).map(slope).collect::<Vec<_>>());
            let mut normal = slopes.tr_mul(&slopes);
            normal.set_diagonal(&(normal.diagonal() * (1.0 + damping)));
            let Some(step) = normal.cholesky().map(|normal| -normal.solve(&slopes.tr_mul(&misses))) else {
                break;
            };
            let next = self.stepped(step.as_slice());
            let (next_misses, error) = (next.misses(pairs), misses.norm());
            let gain = error - next_misses.norm();
            if gain > 0.0 {
                (self, misses, damping) = (next, next_misses, damping / 8.0);
            } else {
                damping *= 6.0;
            }
            if gain.abs() < error * 1e-9 || damping > 1e9 {
                break;
            }
        }
        (self, misses.norm() / (pairs.len() as f64).sqrt())
    }

    /// The best fit. With few or noisy pairs the linear solution can be far off, so plain views are tried too.
    fn fit(pairs: &[PointPair], is_thorough: bool) -> Option<(Self, f64)> {
        let spread = (pairs.iter().map(|pair| pair.pixel.distance_squared(pairs[0].pixel)).sum::<f64>()
            / pairs.len() as f64)
            .sqrt();
        let plain = (0..8).filter(|_| is_thorough).map(|side| Self {
            turn: DQuat::from_rotation_x(std::f64::consts::PI + 0.4)
                * DQuat::from_rotation_y(f64::from(side) * std::f64::consts::FRAC_PI_4),
            offset: DVec3::Z * 8.0,
            focal: spread * 8.0,
            centre: DVec2::ZERO,
        });
        let fits = Self::linear(pairs).into_iter().chain(plain).map(|start| start.refined(pairs));
        fits.filter(|(_, error)| error.is_finite()).min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

/// How far the points spread along each of their three axes, least first.
fn extents<'a>(pairs: impl Iterator<Item = &'a PointPair> + Clone) -> [f64; 3] {
    let centre = pairs.clone().map(|pair| pair.world).sum::<DVec3>() / pairs.clone().count() as f64;
    let offsets = pairs.map(|pair| nalgebra::Vector3::from((pair.world - centre).to_array()));
    let mut extents: [f64; 3] = offsets
        .map(|offset| offset * offset.transpose())
        .sum::<Matrix3<f64>>()
        .symmetric_eigenvalues()
        .into();
    extents.sort_by(f64::total_cmp);
    extents.map(|variance| variance.max(0.0).sqrt())
}

fn is_flat<'a>(pairs: impl Iterator<Item = &'a PointPair> + Clone) -> bool {
    let [least, _, most] = extents(pairs);
    least <= most * FLATNESS
}

/// Says what to add to pairs that cannot settle a pose and a lens.
fn check(pairs: &[PointPair]) -> Result<(), String> {
    let is_first =
        |(index, pair): &(usize, &PointPair)| pairs[..*index].iter().all(|other| other.world != pair.world);
    let count = pairs.iter().enumerate().filter(is_first).count();
    let without = |left_out: usize| pairs.iter().filter(move |pair| pair.world != pairs[left_out].world);
    if count < LEAST_PAIRS {
        Err(format!(
            "too few points: it has {count} different ones and needs at least {LEAST_PAIRS}; add {} more, not all in one plane",
            LEAST_PAIRS - count
        ))
    } else if is_flat(pairs.iter()) {
        Err("the points are coplanar; add at least two off their plane, on another face".into())
    } else if (0..pairs.len()).any(|left_out| is_flat(without(left_out))) {
        Err("all points but one are coplanar; add another off their plane".into())
    } else {
        Ok(())
    }
}

/// `frame` is that of the output on which the pixels were taken.
pub fn calibrate(pairs: &[PointPair], frame: Frame) -> Result<Calibration, String> {
    check(pairs)?;
    // About the origin and at a size of 1, where the sums are well conditioned.
    let middle = pairs.iter().map(|pair| pair.world).sum::<DVec3>() / pairs.len() as f64;
    let (reach, shape) =
        (extents(pairs.iter())[2] / (pairs.len() as f64).sqrt(), DVec2::new(frame.aspect(), 1.0));
    let tidy = |pair: &PointPair| PointPair {
        world: (pair.world - middle) / reach,
        pixel: (carry(frame.pinned.inverse(), pair.pixel) - 0.5) * shape,
    };
    let all: Vec<_> = pairs.iter().map(tidy).collect();
    let others = |strays: &[usize]| {
        all.iter()
            .enumerate()
            .filter(|(at, _)| !strays.contains(at))
            .map(|(_, pair)| *pair)
            .collect::<Vec<_>>()
    };
    let unsolved =
        "no projector could light these points at these pixels; check that each mark lies on its own corner";
    let (mut best, mut strays) = (Pinhole::fit(&all, true).ok_or(unsolved)?, Vec::new());
    // Leaves out the worst pair, again and again, and keeps what makes the rest agree far better.
    let (mut latest, mut left_out) = (best, Vec::new());
    while left_out.len() < (pairs.len() / 4).min(4) && latest.1 > SOUND_ERROR / 4.0 {
        let mut suspects: Vec<_> = (0..all.len()).filter(|at| !left_out.contains(at)).collect();
        suspects
            .sort_by(|a, b| latest.0.miss(&all[*b]).length().total_cmp(&latest.0.miss(&all[*a]).length()));
        let trial = |suspect: usize| {
            let rest =
                Some(others(&[&left_out[..], &[suspect]].concat())).filter(|rest| check(rest).is_ok())?;
            let fits = Pinhole::fit(&rest, false).into_iter().chain([latest.0.refined(&rest)]);
            Some((suspect, fits.min_by(|a, b| a.1.total_cmp(&b.1))?))
        };
        let Some((suspect, fit)) =
            suspects.into_iter().take(16).filter_map(trial).min_by(|a, b| a.1.1.total_cmp(&b.1.1))
        else {
            break;
        };
        left_out.push(suspect);
        // Few pairs fit closely by chance, so they must gain more.
        let gain = 2.0 + 12.0 / (2 * (all.len() - left_out.len()) - Pinhole::FREEDOMS) as f64;
        if fit.1 * gain < latest.1 && fit.0.miss(&all[suspect]).length() > SOUND_ERROR * 1.5 {
            (best, strays) = (fit, left_out.clone());
        }
        latest = fit;
    }
    let (Pinhole { turn, offset, focal, centre }, error) = best;
    let mirrored: Vec<_> =
        all.iter().map(|pair| PointPair { pixel: pair.pixel * DVec2::new(-1.0, 1.0), ..*pair }).collect();
    if error > SOUND_ERROR && Pinhole::fit(&mirrored, false).is_some_and(|(_, other)| other * 4.0 < error) {
        return Err("the points fit only as a mirror image; for a mirror or rear projection set `flip`, or else check the model's axes".into());
    }
    let orientation = turn.inverse() * DQuat::from_rotation_x(std::f64::consts::PI);
    let projector = Projector {
        fov: ((0.5 / focal).atan().to_degrees() * 2.0) as f32,
        shift: (centre / shape).as_vec2(),
        ..Projector::at((middle - turn.inverse() * offset * reach).as_vec3(), orientation.as_quat())
    };
    if !((0.1..=175.0).contains(&projector.fov)
        && projector.shift.abs().max_element() <= 8.0
        && projector.position.is_finite())
    {
        return Err(unsolved.into());
    }
    strays.sort_unstable();
    let height = f64::from(frame.upright.y);
    let errors = all.iter().map(|pair| best.0.miss(pair).length() * height).collect();
    Ok(Calibration { projector, errors, rms: error * height, strays, is_sound: error <= SOUND_ERROR })
}
